// Where the encoded columns stand, and what they are called.
#include <algorithm>

#include "tables/cells/words.hpp"
#include "tables/column_info.hpp"
#include "tables/sparse_columns.hpp"

namespace propense::tables {

std::vector<Encoder::Place> Encoder::places_of(const std::vector<Source>& sources) {
  std::vector<Place> places(sources.size());
  std::int64_t next = 0;
  for (std::size_t k = 0; k < sources.size(); ++k) {
    if (sources[k].kind != ColumnKind::category) places[k].value = next++;
  }
  for (const bool of_categories : {false, true}) {
    for (std::size_t k = 0; k < sources.size(); ++k) {
      if (sources[k].indicators.empty() || of_categories != (places[k].value < 0)) continue;
      places[k].indicator = next;
      next += std::ssize(sources[k].indicators);
    }
  }
  return places;
}

std::int64_t Encoder::width() const {
  if (sparse_source_) return std::ssize(sparse_source_->deviations);
  std::int64_t total = 0;
  for (const Source& source : sources_)
    total += (source.kind != ColumnKind::category ? 1 : 0) + std::ssize(source.indicators);
  return total;
}

std::vector<std::string> Encoder::source_names() const {
  if (sparse_source_ && !sparse_source_->names.empty()) return sparse_source_->names;
  std::vector<std::string> names(sparse_source_ ? sparse_source_->deviations.size()
                                                : sources_.size());
  for (std::int64_t k = 0; k < std::ssize(names); ++k) {
    names[k] = sparse_source_ ? numbered_name(k + sparse_source_->first_index.value_or(1))
                              : sources_[k].name;
  }
  return names;
}

const Encoder::Source* Encoder::source_named(std::string_view name) const {
  const auto found = std::ranges::find(sources_, name, &Source::name);
  return found == sources_.end() ? nullptr : &*found;
}

std::vector<std::string> Encoder::names() const {
  if (sparse_source_) return source_names();
  std::vector<std::string> names(width());
  auto source = sources_.begin();
  for (auto [value, indicator] : places()) {
    if (value >= 0) names[value] = source->name;
    if (source->marks_missing()) names[indicator++] = source->name + "=missing";
    for (const auto& level : source->levels) names[indicator++] = source->name + "=" + level;
    ++source;
  }
  return names;
}

std::vector<std::int64_t> Encoder::origins() const {
  auto origins = runtime::all_rows(width());
  std::int64_t k = 0;
  for (const auto [value, indicator] : places()) {
    if (value >= 0) origins[value] = k;
    if (indicator >= 0) std::fill_n(&origins[indicator], sources_[k].indicators.size(), k);
    ++k;
  }
  return origins;
}

std::vector<std::int64_t> Encoder::columns_of(
    const std::vector<std::string>& source_columns) const {
  if (source_columns.empty()) return {};
  constexpr std::string_view purpose = "among the features";
  const bool numbered = sparse_source_ && sparse_source_->names.empty();
  const NameIndex index(numbered ? std::vector<std::string>() : source_names(), "the table");
  std::vector<bool> wanted(sparse_source_ ? sparse_source_->deviations.size() : sources_.size());
  for (const auto& name : source_columns) {
    wanted[numbered
               ? numbered_column(name, sparse_source_->first_index.value_or(1), width(), purpose)
               : index.at(name, purpose)] = true;
  }
  const auto origin = origins();
  std::vector<std::int64_t> columns;
  for (std::int64_t j = 0; j < std::ssize(origin); ++j) {
    if (wanted[origin[j]]) columns.push_back(j);
  }
  return columns;
}

runtime::SharedColumnInfos column_infos(const Encoder& encoder) {
  if (encoder.sparse_source() && !encoder.is_named()) return nullptr;
  const auto infos = std::make_shared<runtime::ColumnInfos>();
  const auto origins = encoder.origins();
  auto origin = origins.begin();
  for (const std::string& name : encoder.names()) {
    if (encoder.sparse_source()) {
      infos->add(name, name, PROPENSE_COLUMN_NUMBER);
      continue;
    }
    const Encoder::Source& source = encoder.sources()[*origin++];
    if (source.kind == ColumnKind::category ||
        (name != source.name && name != source.name + "=missing")) {
      infos->add(name, source.name,
                 source.is_text ? PROPENSE_COLUMN_WORD : PROPENSE_COLUMN_CATEGORY,
                 name.substr(source.name.size() + 1));
    } else if (name != source.name) {
      infos->add(name, source.name, PROPENSE_COLUMN_MISSING);
    } else {
      infos->add(name, name,
                 source.kind == ColumnKind::date ? PROPENSE_COLUMN_DATE : PROPENSE_COLUMN_NUMBER);
    }
  }
  return infos;
}

}  // namespace propense::tables
