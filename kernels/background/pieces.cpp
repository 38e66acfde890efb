#include "kernels/background/pieces.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace sortal {

namespace {

constexpr double kCrowdedWeight = 10;
constexpr double kEndGrading = 2.5;  // At a crowded end: a piece's width over `width`, for each unit of distance.
constexpr double kEmptyWidening = 4;
constexpr double kMostPlaces = 1e300;

// Says where a piece that starts at some position may end.
class Spacing {
 public:
  Spacing(double start, double end, double width) : start_(start), end_(end), width_(width) {}

  void begin_at(double low) {
    const double usual = width_ * (1 + std::abs(low) / 2);
    const double grading = kEndGrading * width_;
    empty_ = low + kEmptyWidening * usual;
    usual_ = low + usual;
    crowded_ = low + std::min({usual, grading * (low - start_), grading / (1 + grading) * (end_ - low)});
  }
  bool may_end(double high, double weight) const {
    return high >= (weight >= kCrowdedWeight ? crowded_ : weight > 0 ? usual_ : empty_);
  }

 private:
  double start_, end_, width_;
  double empty_ = 0, usual_ = 0, crowded_ = 0;
};

// The boundary between written values that sorts them as `value` does. Next to a written value, rounding errors decide
// which side that falls on, so there is none.
std::optional<double> boundary_at(double value, double origin, double step) {
  constexpr double kDoubt = 0.02;
  constexpr double kFineSteps = 1e9;
  const double steps = (value - origin) / step;
  if (steps > kFineSteps) return value;
  const double whole = std::floor(steps);
  if (std::abs(steps - whole - 0.5) > 0.5 - kDoubt) return {};
  return origin + (whole + 0.5) * step;
}

// A piece that holds only holes goes to its neighbour.
void append_piece(std::vector<NumericPiece>& pieces, const NumericPiece& piece) {
  if (!pieces.empty() && std::min(piece.places, pieces.back().places) < 0.5) return pieces.back().extend(piece);
  pieces.push_back(piece);
}

}  // namespace

std::vector<NumericPiece> cut_pieces(const NumericAxis& axis, const NumericProfile& profile,
                                     std::span<const double> holes, double width) {
  const double step = axis.scale().range.precision;
  const Extent& extent = profile.extent();
  const double last_value = extent.high + step / 2;
  double low_value = extent.low - step / 2;
  auto hole = std::upper_bound(holes.begin(), holes.end(), low_value);
  NumericPiece piece{.low = axis.position(low_value)};
  const double end = std::max(axis.position(last_value), std::nextafter(piece.low, INFINITY));
  Spacing spacing(piece.low, end, width);
  spacing.begin_at(piece.low);
  double first_place = axis.position(extent.low);
  std::vector<NumericPiece> pieces;
  const auto close = [&](double value, double position) {
    for (; hole != holes.end() && *hole < value; ++hole) piece.holes += 1;
    piece.high = position;
    piece.places = std::clamp((value - low_value) / step - piece.holes, 0.0, kMostPlaces);
    append_piece(pieces, piece);
    piece = {.low = position};
    low_value = value;
    spacing.begin_at(position);
    first_place = axis.position(value + step / 2);
  };
  for (size_t cell = 0; cell < profile.cells(); ++cell) {
    piece.weight += profile.weight(cell);
    piece.moment += profile.moment(cell);
    const double edge = profile.edge(cell + 1);
    if (edge <= first_place || !spacing.may_end(edge, piece.weight) || cell + 1 == profile.cells()) continue;
    const std::optional<double> boundary = boundary_at(axis.value_at(edge), extent.low, step);
    if (!boundary || *boundary >= extent.high) continue;
    const double position = axis.position(*boundary);
    if (position > piece.low && position < end) close(*boundary, position);
  }
  close(last_value, end);
  pieces.back().places = std::max(pieces.back().places, 1.0);
  return pieces;
}

std::vector<NumericPiece> join_pieces(std::span<const NumericPiece> pieces, double width) {
  Spacing spacing(pieces.front().low, pieces.back().high, width);
  std::vector<NumericPiece> joined;
  for (const NumericPiece& piece : pieces) {
    if (!joined.empty() && !spacing.may_end(piece.low / 2 + piece.high / 2, joined.back().weight)) {
      joined.back().extend(piece);
    } else {
      joined.push_back(piece);
      spacing.begin_at(piece.low);
    }
  }
  return joined;
}

}  // namespace sortal
