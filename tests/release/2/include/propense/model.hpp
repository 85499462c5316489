// Fitting and scoring tables that are in a program's memory. The same table gives the same scores
// and the same model file as on the command line.
//
//   const Fit fitted = fit(session, pipeline, Table(matrix), Labels(s));
//   const Scores scores = fitted.model().predict(Table(new_rows));
//
// Copies of these classes are cheap. Const methods may be called from several threads at once.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "propense/client.hpp"

namespace propense {

namespace detail {
struct TableState;
struct LabelsState;
struct ScoresState;
struct ModelState;
struct FitState;
}  // namespace detail

// Features, with a row for each sample. They are typed and encoded as those of a file are.
class PROPENSE_EXPORT Table {
 public:
  // Borrows a dense matrix, in which NaN is missing, or a sparse one. Its values must outlive the
  // table, as they do if `owner` holds them. Without `names` the columns go by position, and are
  // called column1, column2 and so on.
  explicit Table(const propense_matrix& matrix, std::span<const std::string> names = {},
                 std::shared_ptr<const void> owner = {});

  // A table to add columns to. Each is copied.
  explicit Table(std::int64_t rows);

  // NaN is missing.
  Table& add_numbers(std::string_view name, std::span<const double> values);
  // Each code is a place in `levels`, or negative if missing.
  Table& add_categories(std::string_view name, std::span<const std::int32_t> codes,
                        std::span<const std::string> levels);
  // The same, but the type is guessed as in a file: the texts may be numbers, dates or ids.
  Table& add_texts(std::string_view name, std::span<const std::int32_t> codes,
                   std::span<const std::string> texts);

  std::int64_t rows() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::TableState> state_;
};

// What is known about each training row. The values are copied.
class PROPENSE_EXPORT Labels {
 public:
  // 1 is a known positive; 0, -1 and NaN are unlabeled.
  explicit Labels(std::span<const double> labels);

  // How many rows each stands for. The method must have the capability `weights`.
  Labels& set_weights(std::span<const double> weights);
  // The true class, 1 or 0, of rows that were checked, and NaN for the rest. Unless they were drawn
  // uniformly, `probabilities` gives the chance that each had of being checked.
  Labels& set_verified(std::span<const double> classes, std::span<const double> probabilities = {});
  // As above, but of rows that no random draw chose.
  Labels& set_known(std::span<const double> classes);

  // How many of the population each row stands for.
  Labels& set_survey_weights(std::span<const double> weights);
  // Rows with the same number belong together. NaN leaves a row in no group.
  Labels& set_groups(std::span<const double> numbers);
  Labels& set_strata(std::span<const double> numbers);
  Labels& set_clusters(std::span<const double> numbers);
  // A separate sample of positives, whose scores follow those of the table.
  Labels& set_positives(const Table& positives);

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::LabelsState> state_;
};

// One value for each row of a table. The spans last as long as this object or a copy of it.
class PROPENSE_EXPORT Scores {
 public:
  // P(positive | x).
  std::span<const double> p_positive() const;
  // P(labeled | positive, x). Empty if the method has no propensity estimator.
  std::span<const double> propensity() const;
  // P(positive | unlabeled, x).
  std::span<const double> p_hidden() const;
  // A line for each.
  std::string warnings() const;

 private:
  friend struct detail::Access;
  Scores() = default;
  std::shared_ptr<const detail::ScoresState> state_;
};

class PROPENSE_EXPORT Model {
 public:
  // `file` is a model file, or the folder that `propense fit` wrote.
  static Model load(const Session& session, const std::filesystem::path& file);
  static Model from_bytes(const Session& session, std::string_view bytes);

  // The file appears whole or not at all.
  void save(const std::filesystem::path& file) const;
  std::string bytes() const;

  // Matches columns by name, and passes over the others. A table without names must have the
  // model's columns, in order.
  Scores predict(const Table& table) const;

  // JSON, as from estimate_file: the prevalence of a new table, and its drift.
  std::string estimate(const Table& table, std::span<const double> survey_weights = {}) const;

  // The estimated share of positives among the training rows.
  double prevalence() const;
  // JSON: the `method`, the `prevalence`, the resolved `pipeline` in YAML, the `width` of a table
  // without names, and the names of the `columns` that are read (null if the training table had
  // none).
  std::string describe() const;

 private:
  friend struct detail::Access;
  Model() = default;
  std::shared_ptr<const detail::ModelState> state_;
};

// A model together with the rows that it learned from. Keep only the model to free those.
class PROPENSE_EXPORT Fit {
 public:
  Model model() const;
  // Of the training rows, with the fit's warnings.
  Scores scores() const;
  // JSON: the content of summary.json, less the timing. Its intervals and tests take further fits,
  // unless the pipeline says `report: false`.
  std::string summary() const;
  // The content of report.html. It shares the further fits of summary(), and so needs `report`.
  std::string report() const;

  // A review. `draw` adds a round of unlabeled rows to check, for the goal "estimate" or "find",
  // and `drawn` gives those of the last round, counted from 0. `answer` takes in the classes of
  // drawn rows: 1, 0, or NaN for unsure. Neither fits the method again, or changes this object.
  [[nodiscard]] Fit draw(std::int64_t rows, std::string_view goal, std::uint64_t seed = 0) const;
  std::vector<std::int64_t> drawn() const;
  [[nodiscard]] Fit answer(std::span<const std::int64_t> rows,
                           std::span<const double> classes) const;
  // The rounds so far, as text to store; and this fit with stored rounds in place of its own.
  std::string rounds() const;
  [[nodiscard]] Fit with_rounds(std::string_view rounds) const;

 private:
  friend struct detail::Access;
  Fit() = default;
  std::shared_ptr<const detail::FitState> state_;
};

// The table stands in for the pipeline's `data.file`, and the rest of that section applies to it.
// A column to which it gives a role, such as the id or the weight, is not a feature.
PROPENSE_EXPORT Fit fit(const Session& session, const Pipeline& pipeline, const Table& table,
                        const Labels& labels);

// The fit that once gave `model`, from the same pipeline, table and labels. It scores as the model
// does, even if the method would fit otherwise now. Throws InputError for another table.
PROPENSE_EXPORT Fit restore(const Model& model, const Pipeline& pipeline, const Table& table,
                            const Labels& labels);

// simulate_file for a table in memory, with its true `classes`: 1 or 0. It writes a value for each
// row into `labels` and `propensity`, and returns the same JSON.
PROPENSE_EXPORT std::string simulate_table(const Session& session, const Pipeline& settings,
                                           const Table& table, std::span<const double> classes,
                                           std::span<double> labels, std::span<double> propensity);

}  // namespace propense
