// A budget finds the most value if it is spent in the order of p value / cost.
#include "propense/plugin.hpp"

namespace propense {
namespace {

class Likeliest final : public Chooser {
 public:
  void declare(Declaration& about) override {
    about.name("likeliest", "Takes the likeliest rows for certain, and draws a few by chance.");
    about.assumption("p_hidden ranks well. The few rows drawn by chance bound the count loosely.");
    about.number("chance_share", chance_share_, "The share of a round that is drawn by chance.")
        .at_least(0)
        .at_most(1);
    about
        .number("even_share", even_share_,
                "This share of the chances ignores p_hidden, in case that is sure and wrong.")
        .at_least(0)
        .below(1);
    about.number("power", power_, "The other chances follow p_hidden to this power.").at_least(0);
  }

  arma::vec choose(const ChooserInput& open) override {
    const arma::vec yield = open.p_hidden % open.value / open.cost;
    const arma::vec gain =
        arma::pow(clamp(yield, 0, certain) / (abs(yield).max() + 1e-300), power_);
    const double usual = arma::dot(gain, open.count) / arma::accu(open.count);
    arma::vec weight = open.count % (gain + usual * even_share_ / (1 - even_share_) + 1e-9);

    double left = open.budget * (1 - chance_share_) + 1e-9;
    const arma::uvec order = arma::stable_sort_index(yield, "descend");
    for (const arma::uword i : order) {
      if (open.price[i] > left) continue;
      left -= open.price[i];
      weight[i] = certain;
    }
    // The host draws a whole row by chance. A round that owes chance only part of one gives the
    // rest of it to the next row in rank.
    const arma::uvec others = order(arma::find_finite(weight(order)));
    if (others.is_empty()) return weight;
    const double owed = std::max(0.01, chance_share_ * open.budget / open.price[others[0]]);
    if (owed < 1) weight[others[0]] += arma::accu(weight(others)) * (1 / owed - 1);
    return weight;
  }

 private:
  double chance_share_ = 0.025;
  double even_share_ = 0.1;
  double power_ = 2;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Likeliest)
