// Transposing in registers. Like Highway's own -inl.h files, this is included once for each target.
#if defined(SORTAL_TURN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SORTAL_TURN_INL_H
#undef SORTAL_TURN_INL_H
#else
#define SORTAL_TURN_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {

// Each of `four` gets one of four neighbouring floats from each of a vector's lanes' lines: four[i][lane] is
// line(lane)[i]. The vector has 1, 4 or 8 lanes.
template <class D, class Line>
HWY_INLINE void load_turned(D d, Line line, hwy::HWY_NAMESPACE::Vec<D> (&four)[4]) {
  namespace hn = hwy::HWY_NAMESPACE;
#if HWY_TARGET == HWY_SCALAR
  for (size_t i = 0; i < 4; ++i) four[i] = hn::Set(d, line(0)[i]);
#else
  hn::Vec<D> lines[4];
  for (size_t i = 0; i < 4; ++i) {
    if constexpr (hn::MaxLanes(D()) == 4) {
      lines[i] = hn::LoadU(d, line(i));
    } else {
      lines[i] = hn::Combine(d, hn::LoadU(hn::Half<D>(), line(i + 4)), hn::LoadU(hn::Half<D>(), line(i)));
    }
  }
  const hn::Vec<D> low[2] = {hn::InterleaveLower(d, lines[0], lines[2]), hn::InterleaveLower(d, lines[1], lines[3])};
  const hn::Vec<D> high[2] = {hn::InterleaveUpper(d, lines[0], lines[2]), hn::InterleaveUpper(d, lines[1], lines[3])};
  four[0] = hn::InterleaveLower(d, low[0], low[1]);
  four[1] = hn::InterleaveUpper(d, low[0], low[1]);
  four[2] = hn::InterleaveLower(d, high[0], high[1]);
  four[3] = hn::InterleaveUpper(d, high[0], high[1]);
#endif
}

// For four columns of so many floats: rows[row * stride + i] = use(row, columns[i][row]), in vectors of doubles.
template <class Use>
HWY_INLINE void turn_to_doubles(const float* const* columns, size_t count, double* rows, size_t stride, Use use) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<float, 4> floats;
  const hn::CappedTag<double, 4> d;
  const hn::Rebind<float, decltype(d)> narrow;
  for (size_t first = 0; first < count; first += 4) {
    HWY_ALIGN float turned[4][4];
    for (size_t i = 0; i < 4; i += hn::Lanes(floats)) {
      hn::Vec<decltype(floats)> four[4];
      load_turned(
          floats, [&](size_t lane) { return columns[i + lane] + first; }, four);
      for (size_t row = 0; row < 4; ++row) hn::Store(four[row], floats, &turned[row][i]);
    }
    for (size_t row = 0; row < 4; ++row) {
      for (size_t i = 0; i < 4; i += hn::Lanes(d)) {
        hn::StoreU(use(first + row, hn::PromoteTo(d, hn::Load(narrow, &turned[row][i]))), d,
                   rows + (first + row) * stride + i);
      }
    }
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
