// A third party's plugin for release 3. It uses what that release adds to the SDK.
#include "propense/plugin.hpp"

namespace {

using namespace propense;

// The mean of the answers, raised where the column that is named is above 0.
class MeanAnswer final : public Corrector {
 public:
  void declare(Declaration& about) override {
    about.name("mean_answer", "Two scores.");
    about.texts("columns", names_, "The first one counts.");
  }

  void fit(const CorrectorInput& data) override {
    const arma::uvec columns = data.x.columns_from(names_.at(0));
    if (columns.empty() || data.x.column(columns[0]).type != "number")
      throw InputError("needs a column of numbers");
    const arma::uvec rows = data.answered();
    column_ = static_cast<double>(columns[0]);
    mean_ = (1 + arma::dot(data.answer(rows), data.answer_weight(rows))) /
            (2 + arma::accu(data.answer_weight(rows)));
  }

  arma::vec predict(const ScoredRows& rows) const override {
    const arma::vec values = rows.x.dense().col(static_cast<arma::uword>(column_));
    return mean_ * (0.75 + 0.25 * arma::sign(values));
  }

  void state(Archive& archive) override {
    archive("column", column_);
    archive("mean", mean_);
  }

 private:
  std::vector<std::string> names_{"x"};
  double column_ = 0;
  double mean_ = 0;
};

class FirstRow final : public Chooser {
 public:
  void declare(Declaration& about) override {
    about.name("first_row", "Takes the row with the least first feature.");
    about.capabilities({can::needs_features});
  }

  arma::vec choose(const ChooserInput& open) override {
    arma::vec weight = open.count % open.value / open.cost;
    weight[open.x.dense().col(0).index_min()] = certain;
    return weight;
  }
};

}  // namespace

PROPENSE_PLUGIN(MeanAnswer, FirstRow)
