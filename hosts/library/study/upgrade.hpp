// The one step that opens what releases before the ledger stored. It changes none of their files.
#pragma once

#include "inference/findings.hpp"
#include "ledger/intake.hpp"

namespace propense::study {

inline constexpr const char* ledger_name = "ledger.sqlite";

// Whether it has a ledger, or the records that came before.
bool is_review_folder(const std::filesystem::path& folder);

struct Upgrade {
  ledger::Ledger& ledger;
  ledger::Roll& roll;
  ledger::Intake& intake;
  const tables::Dataset& data;
  runtime::ThreadPool& pool;

  // The rounds in records/ that the ledger lacks.
  void take_records(const std::filesystem::path& review_folder);
  // The same from the text of Fit::rounds, which is a list in JSON.
  static bool is_list_of_rounds(std::string_view text) { return text.starts_with('['); }
  void take_rounds(std::string_view text);

 private:
  void take_round(const nlohmann::json& record, std::int64_t number,
                  const std::filesystem::path& review_folder);
};

// From the summary.json of such a release, if the folder has one and its model is of this table.
std::optional<inference::Findings> findings_before_ledgers(const std::filesystem::path& folder,
                                                           const fitting::Model& model,
                                                           const tables::Dataset& data,
                                                           runtime::ThreadPool& pool);

// A review that release 0.2 pickled has its answers, but not the correction behind its scores. This
// makes that again, and the fit then keeps it until the answers change.
void remake_correction(fitting::Fit& fit);

}  // namespace propense::study
