// The `experiment` section of a file, the readers of its lists, and what they share.
#pragma once

#include <filesystem>
#include <map>

#include "experiments/plan.hpp"

namespace propense::experiments {

class Section {
 public:
  // `file` is where `config` was read from, if anywhere.
  Section(runtime::Engine& engine, const runtime::Config& config, std::filesystem::path file);

  runtime::Engine& engine() const { return engine_; }
  const runtime::Config& defaults() const { return defaults_; }
  const runtime::Config* find(std::string_view key) const { return config_.find(key); }
  [[noreturn]] void fail(std::string_view key, std::string_view problem) const {
    find(key)->fail(runtime::child_path("experiment", key), problem);
  }

  // The list `key`, with its sweeps expanded. A bare name in it is short for {bare_key: name}.
  std::vector<Variant> variants(const char* key, const char* bare_key,
                                const Resolver& resolve) const;
  static std::vector<Variant> variants(const runtime::Config& list, const std::string& path,
                                       const char* bare_key, const Resolver& resolve);

  std::string identity_of(const std::shared_ptr<const runtime::Spec>& spec) const;

  // With the content of the file `name`, so that a digest is of the very bytes that are parsed.
  tables::DataSpec loaded(tables::DataSpec spec, const runtime::Config& file,
                          const std::string& name) const;

 private:
  runtime::Engine& engine_;
  const runtime::Config& config_;
  std::filesystem::path file_;
  runtime::Config defaults_;
  mutable std::map<std::filesystem::path, std::string> library_digests_;
};

runtime::Config without(runtime::Config map, std::string_view key);

// A bare name is short for {key: name}.
runtime::Config as_map(const runtime::Config& entry, const char* key);

// `resolved`, under the entry's own name if it has one.
runtime::Config named(runtime::Config resolved, const runtime::Config& entry,
                      const std::string& fallback);

// Leaves `number` as it is if there is no `value`.
void read_number(const runtime::Config* value, std::string_view parent, double& number,
                 const std::string& expected, bool (*is_valid)(double));

// Each needs what those above it have put in the plan.
void read_methods(const Section& section, Plan& plan);
void read_data(const Section& section, Plan& plan);
void read_labels(const Section& section, Plan& plan);
void read_review(const Section& section, Plan& plan);
void read_reference(const Section& section, Plan& plan);
void read_metrics(const Section& section, const std::vector<Metric>& own, Plan& plan);

// Whether the experiment runs on the labels that a table comes with.
bool runs_own_labels(const Section& section);

}  // namespace propense::experiments
