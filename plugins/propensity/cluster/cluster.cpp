// Jain et al. (2020), read as a propensity estimator by Gerych et al. (2022). The positives fall
// into clusters, each with its own constant e. If a share a of a cluster's unlabeled rows U is
// positive, then there e = |P| / (|P| + a |U|).
//
// k-means divides P, and each row of U joins the nearest centre. AlphaMax then finds a, as the knee
// of a curve. Where the classes overlap the knee lies too high, so e comes out low.
//
// Departures from the papers:
// - AlphaMax's usual grid, with steps of 0.01 and windows of ten steps, can only answer between 0.1
//   and 0.9. Ours has steps of 0.002, narrows the windows near 0, and continues the curve past 1.
//   Slopes are those of chords.
// - If no division gives each cluster `min_labeled` labeled rows, all rows form one cluster.
// - k-means and the silhouette run on samples of a large P.
#include <fmt/format.h>

#include "../bbe/best_bin.hpp"
#include "alphamax.hpp"
#include "common/columns.hpp"
#include "propense/numerics/distances.hpp"
#include "propense/numerics/subsets.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

using arma::uword;

// The mean over samples of (b - a) / max(a, b), with a the mean distance within a sample's own
// cluster and b that to the nearest other (Rousseeuw 1987).
double silhouette(const arma::mat& distances, const arma::uvec& cluster_of, uword clusters) {
  arma::mat membership(cluster_of.n_elem, clusters, arma::fill::zeros);
  for (uword i = 0; i < cluster_of.n_elem; ++i) membership(i, cluster_of[i]) = 1;
  const arma::rowvec sizes = arma::sum(membership, 0);
  const arma::mat sums = distances * membership;
  double total = 0;
  for (uword i = 0; i < cluster_of.n_elem; ++i) {
    const uword own = cluster_of[i];
    double b = arma::datum::inf;
    for (uword k = 0; k < clusters; ++k) {
      if (k != own && sizes[k] > 0) b = std::min(b, sums(i, k) / sizes[k]);
    }
    if (sizes[own] < 2 || std::isinf(b)) continue;
    const double a = sums(i, own) / (sizes[own] - 1);
    total += (b - a) / std::max(a, b);
  }
  return total / cluster_of.n_elem;
}

class Cluster final : public PropensityEstimator {
 public:
  void declare(Declaration& about) override {
    about.name("cluster", "One label frequency for each cluster of the labeled rows.");
    about.assumption(
        "The positives form a few clusters. Within each, every positive is as likely to be "
        "labeled, and the top scores belong to positives alone.");
    about.citation(
        "Jain, Delano, Sharma and Radivojac (2020). Class prior estimation with biased positives "
        "and unlabeled examples. AAAI.");
    about.capabilities({can::weights, can::sparse_input, can::samples_rows});
    about.child("posterior", h_, "logistic", "Scores the rows of one cluster.");
    about
        .integer("clusters", clusters_, {"auto"},
                 "The number of clusters; auto takes the best silhouette among 2 to 5.")
        .at_least(1);
    about.integer("min_labeled", min_labeled_, "The fewest labeled rows in a cluster.").at_least(2);
    about.choice("share", share_, {"alphamax", "bbe"},
                 "How to estimate the positive share of a cluster's unlabeled rows.");
  }

  void fit(const FitInput& data) override {
    const arma::uvec labeled = arma::find(data.weight % data.target);
    if (labeled.is_empty()) throw InputError("there is no labeled row to cluster");
    centres_ = choose_centres(numerics::examples(data, labeled));
    const arma::uvec cluster_of = nearest(data.x, centres_);
    e_.set_size(centres_.n_cols);
    for (uword k = 0; k < e_.n_elem; ++k) {
      context().progress(k, e_.n_elem);
      const arma::uvec members = arma::find(cluster_of == k && data.weight > 0);
      e_[k] = label_frequency(numerics::examples(data, members), k);
    }
    context().report("clusters", e_.n_elem);
    context().report_numbers("label_frequencies", e_);
  }

  arma::vec propensity(const Features& x) const override { return e_(nearest(x, centres_)); }

  void state(Archive& archive) override {
    archive("centres", centres_);
    archive("label_frequencies", e_);
    archive.require(!e_.is_empty() && e_.n_elem == centres_.n_cols,
                    "the clusters and their label frequencies do not match");
  }

 private:
  static constexpr uword most_clustered = 20'000;
  static constexpr uword most_compared = 2000;
  static constexpr uword starts = 3;

  arma::uvec nearest(const Features& x, const arma::mat& centres) const {
    return arma::index_min(numerics::squared_distances_to(context(), x, centres), 1);
  }

  // At most `most` rows, repeated as their weights say.
  Features sample_of(const FitInput& labeled, uword most) const {
    const double wanted = std::max<double>(labeled.x.rows(), arma::accu(labeled.weight));
    const auto count = static_cast<uword>(std::min<double>(wanted, most));
    context().require_memory(16.0 * count * labeled.x.entries() / labeled.x.rows(),
                             "clustering the labeled rows");
    const auto rows = numerics::systematic_sample(labeled.weight, count, context().random("rows"));
    return labeled.x.select_rows(rows);
  }

  // The tightest of a few runs of k-means in which every cluster is large enough; else empty.
  arma::mat partition(const FitInput& labeled, const Features& samples, uword count) const {
    arma::mat best;
    double least_scatter = arma::datum::inf;
    for (uword start = 0; start < starts && count <= labeled.x.rows() / min_labeled_; ++start) {
      Random random = context().random("seeds", count * starts + start);
      const arma::mat centres = numerics::kmeans_of_rows(context(), samples, count, random);
      const arma::mat distances = numerics::squared_distances_to(context(), labeled.x, centres);
      arma::uvec sizes(count, arma::fill::zeros);
      for (const uword k : arma::uvec(arma::index_min(distances, 1))) ++sizes[k];
      const double scatter = arma::dot(labeled.weight, arma::min(distances, 1));
      if (sizes.min() < static_cast<uword>(min_labeled_) || scatter >= least_scatter) continue;
      least_scatter = scatter;
      best = centres;
    }
    return best;
  }

  arma::mat choose_centres(const FitInput& labeled) const {
    const Features samples = sample_of(labeled, most_clustered);
    const bool is_given = clusters_.word.empty();
    if (is_given && clusters_.count == 1) return common::column_means(samples);
    arma::mat centres =
        is_given ? partition(labeled, samples, clusters_.count) : best_partition(labeled, samples);
    if (!centres.is_empty()) return centres;
    const std::string problem = fmt::format(
        "the {} labeled rows do not fall into {} clusters of at least {} each", labeled.x.rows(),
        is_given ? std::to_string(clusters_.count) : "2 or more", min_labeled_);
    if (is_given) throw InputError(problem + "; lower clusters or min_labeled");
    context().warn(problem + ", so all rows share one propensity");
    return common::column_means(samples);
  }

  arma::mat best_partition(const FitInput& labeled, const Features& samples) const {
    const Features compared = sample_of(labeled, most_compared);
    const arma::mat distances = arma::sqrt(numerics::squared_distances_between(compared, compared));
    arma::mat best;
    double best_score = -arma::datum::inf;
    for (uword count = 2; count <= 5; ++count) {
      const arma::mat centres = partition(labeled, samples, count);
      if (centres.is_empty()) continue;
      const arma::uvec cluster_of = nearest(compared, centres);
      const double score = silhouette(distances, cluster_of, count);
      if (score <= best_score) continue;
      best_score = score;
      best = centres;
    }
    return best;
  }

  double label_frequency(const FitInput& members, uword cluster) const {
    if (arma::all(members.target)) return 1;
    auto h = h_.fresh(cluster);
    const arma::vec scores = numerics::held_out_scores(h, members);
    const auto tails = numerics::upper_tails(scores, members.target, members.weight);
    const double a =
        share_ == "bbe" ? bbe::least_tail_ratio(tails) : alphamax::positive_share(tails);
    return bbe::label_frequency(tails.back(), a);
  }

  Child<LabelPosterior> h_;
  CountOrWord clusters_{"auto"};
  std::int64_t min_labeled_ = 10;
  std::string share_ = "alphamax";
  arma::mat centres_;  // one in each column
  arma::vec e_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Cluster)
