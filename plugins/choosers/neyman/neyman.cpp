// The total of value y has the least variance, for its cost, if a candidate is drawn in proportion
// to count value sqrt(p (1 - p) / cost).
#include "propense/plugin.hpp"

namespace propense {
namespace {

class Neyman final : public Chooser {
 public:
  void declare(Declaration& about) override {
    about.name("neyman", "Draws the rows whose answers are least sure, for the narrowest count.");
    about.assumption("p_hidden is about right. If not, the interval is wider, and still holds.");
    about.citation(
        "Neyman (1934). On the two different aspects of the representative method. JRSS 97(4).");
    about
        .number("even_share", even_share_,
                "This share of the chances ignores p_hidden, in case that is sure and wrong.")
        .at_least(0)
        .below(1);
  }

  arma::vec choose(const ChooserInput& open) override {
    const arma::vec deviation = arma::sqrt(open.p_hidden % (1 - open.p_hidden));
    const double usual = arma::dot(deviation, open.count) / arma::accu(open.count);
    const double even = usual * even_share_ / (1 - even_share_) + 1e-9;
    const arma::vec weight =
        open.count % arma::abs(open.value) % (deviation + even) / arma::sqrt(open.cost);
    return open.groups.is_empty() ? weight : favouring_small_groups(weight, open.groups);
  }

 private:
  // By the square root of how small they are: halfway to being known as well as the large ones.
  static arma::vec favouring_small_groups(const arma::vec& weight, const arma::umat& groupings) {
    arma::vec favoured(weight.n_elem, arma::fill::zeros);
    for (arma::uword j = 0; j < groupings.n_cols; ++j) {
      const arma::uvec group = groupings.col(j);
      arma::vec totals(group.max() + 1, arma::fill::value(1e-100));
      for (arma::uword i = 0; i < weight.n_elem; ++i) totals[group[i]] += weight[i];
      const arma::vec roots = arma::sqrt(totals);
      favoured += weight / roots(group) / arma::accu(roots);
    }
    return favoured;
  }

  double even_share_ = 0.4;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Neyman)
