#include "tables/row_sampler.hpp"

#include <algorithm>

#include "propense/random.hpp"
#include "statistics/metrics.hpp"

namespace propense::tables {

double bytes_per_row(const RawRows& raw) {
  constexpr double of_scores_and_facts = 700;
  double of_cells = 0;
  double in_all = 40.0 * static_cast<double>(raw.entries.values.size()) +
                  2.0 * static_cast<double>(raw.ids.bytes());
  for (const RawColumn& column : raw.columns) {
    of_cells += column.words.size() > 0 ? 32 : 18;  // a category becomes several cells
    in_all += 12.0 * static_cast<double>(column.words.bytes());
  }
  return of_scores_and_facts + of_cells +
         in_all / static_cast<double>(std::max<std::int64_t>(raw.rows, 1));
}

// NaN for a row that is a case of its own.
double RowSampler::case_of(const RawRows& batch, std::int64_t row) const {
  if (const auto group = assigned_.by_role.find("group"); group != assigned_.by_role.end()) {
    const RawColumn& groups = assigned_.cells_of(batch, group->second);
    if (const auto code = word_code(groups.cells[row]); code >= 0)
      return name_code(groups.words[code]);
  }
  return batch.ids.empty() ? blank_cell : name_code(batch.ids[row]);
}

void RowSampler::add(const RawRows& batch, RowFacts classes) {
  for (auto* values : {&classes.label, &classes.verified, &classes.known})
    values->resize(batch.rows, blank_cell);
  // More rows teach a model little, and every row is scored in any case.
  const auto most_rows = static_cast<double>(budget_.most_rows.value_or(1'000'000));
  const std::uint64_t salt = derive_seed(budget_.seed, "sample of rows");
  const std::int64_t first = rows_seen();
  std::vector<std::int64_t> chosen;
  for (std::int64_t row = 0; row < batch.rows; ++row) {
    const bool is_labeled = classes.label[row] == 1;
    const bool is_answered = !std::isnan(classes.verified[row]) || !std::isnan(classes.known[row]);
    const bool is_certain = (is_answered && !is_labeled) ||
                            std::ranges::binary_search(budget_.kept_places, first + row);
    const Stratum stratum = is_certain ? certain : is_labeled ? labeled : unlabeled;
    // The rows of a case share their ticket.
    const double name = case_of(batch, row);
    const std::uint64_t key = std::isnan(name) ? first + row : static_cast<std::uint64_t>(name);
    const double ticket = static_cast<double>(mix_bits(key ^ salt) >> 11) * 0x1p-53;
    ++seen_[stratum];
    if (ticket >= rates_[stratum]) continue;
    chosen.push_back(row);
    members_.push_back({stratum, ticket, first + row});
  }
  kept_.append(batch, chosen);
  const double room = std::min(most_rows, budget_.bytes / bytes_per_row(kept_));
  // By chance, thinning may leave too many; and large cases or certain rows may always.
  for (int tries = 0; tries < 3 && static_cast<double>(kept_.rows) > room; ++tries)
    thin(0.85 * room);
}

std::array<double, 3> RowSampler::counts() const {
  std::array<double, 3> found{};
  for (const Member& member : members_) ++found[member.stratum];
  return found;
}

// Labeled rows carry the information, so they may fill half.
void RowSampler::thin(double rows) {
  const auto now = counts();
  rows = std::max(rows / 2, rows - now[certain]);
  const double for_labeled = std::min(now[labeled], std::max(rows / 2, rows - now[unlabeled]));
  if (for_labeled < now[labeled]) rates_[labeled] *= for_labeled / now[labeled];
  if (rows - for_labeled < now[unlabeled])
    rates_[unlabeled] *= (rows - for_labeled) / now[unlabeled];
  auto chosen = runtime::all_rows(kept_.rows);
  std::erase_if(chosen,
                [&](auto row) { return members_[row].ticket >= rates_[members_[row].stratum]; });
  RawRows fewer{.columns = std::vector<RawColumn>(kept_.columns.size())};
  fewer.append(kept_, chosen);
  kept_ = std::move(fewer);
  members_ = runtime::select_rows(members_, chosen);
}

void RowSampler::describe(Dataset& data) const {
  const auto kept = counts();
  const bool has_ids = !data.ids.empty();
  Sampling& sampling = data.sampling.emplace(Sampling{rows_seen(), seen_[labeled]});
  data.facts.weight.resize(data.rows, 1);
  for (std::int64_t row = 0; row < data.rows; ++row) {
    const auto& [stratum, ticket, place] = members_[row];
    sampling.counts.push_back(static_cast<double>(seen_[stratum]) / kept[stratum]);
    data.facts.weight[row] *= sampling.counts.back();
    sampling.places.push_back(place);
    if (stratum == certain && !data.facts.label.empty() && data.facts.label[row] == 1)
      ++sampling.table_labeled;
    if (!has_ids) data.ids.push_back(std::to_string(place + 1));
  }
  if (!budget_.most_rows || data.facts.label.empty()) return;
  // A method takes weighted rows for as many as would be as precise.
  const double worth = statistics::mean(data.facts.label, data.facts.weight) *
                       statistics::effective_size(data.facts.weight);
  if (worth < std::min(300.0, static_cast<double>(sampling.table_labeled) / 2)) {
    data.warnings.push_back(
        {"few_labels_in_sample", {{"labeled", sampling.table_labeled}, {"worth", worth}}});
  }
}

}  // namespace propense::tables
