// Any bytes, read as a table, give either an InputError or a finite matrix and a sound encoder.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "propense/errors.hpp"
#include "tables/batch_reader.hpp"
#include "tables/record_reader.hpp"

namespace {

using namespace propense;

void require(bool holds) {
  if (!holds) std::abort();
}

// The size picks the options, so that any table can serve as a seed as it is.
tables::DataSpec spec_for(const std::uint8_t* bytes, std::size_t size) {
  tables::DataSpec spec{.file = "fuzz"};
  spec.content = std::make_shared<const std::string>(bytes, bytes + size);
  if (size % 2 == 0) spec.label = "y";
  if (size % 5 == 0) spec.id = "id";
  if (size % 7 == 0) spec.dialect.header = false;
  if (size % 11 == 0) spec.dialect.totals = tables::TotalsRow::drop;
  if (size % 13 == 0) spec.dialect.skip = 1;
  return spec;
}

void exercise(const tables::DataSpec& spec, runtime::ThreadPool& pool) {
  tables::Dataset data = tables::read_dataset(spec, pool);
  std::int64_t records = 0;
  tables::RecordReader copier(spec, pool);
  for (std::vector<std::string> cells; copier.next(cells);) ++records;
  require(records == data.rows);

  constexpr std::int64_t quick_width = 100'000;
  if (data.features.width() > quick_width) return;
  const auto stored = tables::Encoder::fit(data.features, pool).to_json().dump();
  const auto encoder = tables::Encoder::from_json(nlohmann::json::parse(stored));
  const auto x = encoder.encode(data.features, pool, data.warnings);
  require(std::ranges::all_of(x.values, [](double value) { return std::isfinite(value); }));

  tables::BatchReader reader(spec, encoder, pool);
  while (const auto batch = reader.next()) require(batch->x.columns == x.columns);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static runtime::ThreadPool pool(1);
  try {
    exercise(spec_for(bytes, size), pool);
  } catch (const InputError&) {
  }
  return 0;
}
