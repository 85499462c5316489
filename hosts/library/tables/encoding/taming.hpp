// Keeps a few wild values, or one long tail, from flattening the rest of a column.
#pragma once

#include <cmath>
#include <span>

namespace propense::tables {

// A rising function that depends on no unit, and leaves an ordinary column as it is.
struct Taming {
  // NaN is skipped. No weights mean equal ones.
  static Taming of(std::span<const double> values, std::span<const double> weights);

  double operator()(double value) const {
    if (knee != 0) value = unskewed(value);
    return value < low    ? low - squashed(low - value)
           : value > high ? high + squashed(value - high)
                          : value;
  }
  double inverse(double tamed) const;

  // First a long tail becomes a logarithm: origin + knee log(1 + (x - origin) / knee), on the side
  // of the origin that the knee's sign gives. A knee of 0 leaves this out.
  double origin = 0, knee = 0;
  // Then a distance d beyond either fence becomes width log(1 + log(1 + d / width)).
  double low = -HUGE_VAL, high = HUGE_VAL, width = 1;

 private:
  double unskewed(double value) const;
  double squashed(double distance) const;
};

}  // namespace propense::tables
