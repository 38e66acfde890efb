#pragma once
#include <cstdlib>
#include <string>
#define tune(name, value) ([] { static const double v = getenv("T_" name) ? atof(getenv("T_" name)) : (value); return v; }())
