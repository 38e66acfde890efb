// What families with no sums of their own share: they can be costed on the classes in hand before they are proposed.
#pragma once

#include "kernels/families.h"

namespace sortal {

// The component, refitted to the classes, as a proposal if it would send its columns in fewer nats than they take now.
std::vector<Proposal> offer_if_shorter(const Evidence& evidence, const char* name, ComponentPtr component);

// Where a function with one valley is least, for low <= x <= high, to within about 0.1%. Both ends are above 0.
double least_between(double low, double high, const std::function<double(double)>& nats);

// What it costs to state a parameter as finely as so many values can tell it.
double stated_nats(double values);

}  // namespace sortal
