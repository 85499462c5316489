// Borderline-SMOTE turned around, to make the classes overlap: a new row lies between a borderline
// row and a neighbour of the same class, and is given the other class.
#include <numeric>

#include "propense/numerics/distances.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

using arma::uword;

struct Neighbourhood {
  bool is_borderline = false;
  double gap = 0;  // the squared distance to the other class
  std::vector<uword> partners;
};

// The `count` nearest of the candidates. Ties go to the earlier row.
std::vector<uword> nearest(const std::vector<uword>& candidates, const double* distances,
                           uword count) {
  std::vector<uword> found(std::min<uword>(count, candidates.size()));
  const auto key = [&](uword row) { return std::pair(distances[row], row); };
  std::ranges::partial_sort_copy(candidates, found, {}, key, key);
  return found;
}

class BorderlineSmote final : public Sampler {
 public:
  void declare(Declaration& about) override {
    about.name("borderline_smote", "Adds rows of the wrong class along the class boundary.");
    about.assumption("Distances between encoded rows are meaningful.");
    about.citation(
        "Han, Wang and Mao (2005). Borderline-SMOTE. ICIC. As used by "
        "Gerych, Hartvigsen, Buquicchio, Agu and Rundensteiner (2022). Recovering the propensity "
        "score from biased positive unlabeled data. AAAI.");
    about.number("overlap", overlap_, "The new rows' share of all rows.").at_least(0).at_most(0.9);
    about
        .integer("neighbours", neighbours_,
                 "A row is borderline if at least half of so many "
                 "nearest rows, but not all, are of the other class.")
        .at_least(2);
    about
        .integer("partners", partners_,
                 "A new row lies towards one of so many nearest rows of the same class.")
        .at_least(1);
  }

  Sample sample(const FitInput& data) override {
    const uword rows = data.x.rows();
    if (rows == 0) throw InputError("adds rows to a table, so it needs a file");
    const auto added = static_cast<uword>(std::llround(rows * overlap_ / (1 - overlap_)));
    context().require_memory(24.0 * (rows + added) * data.x.columns(), "the sample");
    arma::mat x = data.x.samples(0, rows);
    arma::vec y = data.target;
    const auto around = neighbourhoods(x, y);
    const auto border = borderline_rows(around);

    x.resize(x.n_rows, rows + added);
    y.resize(rows + added);
    Random random = context().random();
    for (uword i = rows; i < y.n_elem; ++i) {
      const uword from = border[random.below(border.size())];
      const auto& partners = around[from].partners;
      const uword towards = partners[random.below(partners.size())];
      x.col(i) = x.col(from) + random.uniform() * (x.col(towards) - x.col(from));
      y[i] = 1 - y[from];
    }
    return {Features::from_samples(std::move(x)), std::move(y)};
  }

 private:
  std::vector<Neighbourhood> neighbourhoods(const arma::mat& x, const arma::vec& y) const {
    std::array<std::vector<uword>, 2> members;
    for (uword i = 0; i < y.n_elem; ++i) members[y[i] == 1 ? 1 : 0].push_back(i);
    if (members[0].size() < 2 || members[1].size() < 2) {
      throw InputError("needs at least two rows of each class");
    }
    std::vector<Neighbourhood> around(y.n_elem);
    context().parallel_blocks(y.n_elem, 128, [&](uword first, uword count) {
      const arma::mat distances = numerics::squared_distances(x, x.cols(first, first + count - 1));
      for (uword i = first; i < first + count; ++i) {
        const int own = y[i] == 1 ? 1 : 0;
        around[i] = survey(i, distances.colptr(i - first), members[own], members[1 - own]);
      }
    });
    return around;
  }

  Neighbourhood survey(uword row, const double* distances, const std::vector<uword>& own_class,
                       const std::vector<uword>& other_class) const {
    auto alike = nearest(own_class, distances, std::max(neighbours_, partners_) + uword{1});
    std::erase(alike, row);
    const auto unlike = nearest(other_class, distances, neighbours_);
    auto both = alike;
    both.insert(both.end(), unlike.begin(), unlike.end());
    both = nearest(both, distances, neighbours_);
    const uword foreign = std::ranges::count_if(
        both, [&](uword other) { return std::ranges::count(unlike, other) > 0; });
    return {2 * foreign >= both.size() && foreign < both.size(), distances[unlike[0]],
            nearest(alike, distances, partners_)};
  }

  std::vector<uword> borderline_rows(const std::vector<Neighbourhood>& around) const {
    std::vector<uword> rows(around.size());
    std::iota(rows.begin(), rows.end(), 0);
    auto border = rows;
    std::erase_if(border, [&](uword row) { return !around[row].is_borderline; });
    context().report("borderline_rows", static_cast<double>(border.size()));
    if (!border.empty()) return border;
    context().warn("no row is borderline, so the rows nearest to the other class stand in");
    std::ranges::stable_sort(rows, {}, [&](uword row) { return around[row].gap; });
    rows.resize(std::min<uword>(neighbours_, rows.size()));
    return rows;
  }

  double overlap_ = 0.3;
  std::int64_t neighbours_ = 10;
  std::int64_t partners_ = 5;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::BorderlineSmote)
