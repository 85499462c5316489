// review, serve and export: the commands on the folder of a fit.
#include <fmt/format.h>

#include <charconv>
#include <thread>

#include "command.hpp"
#include "propense/jobs.hpp"
#include "propense/screen.hpp"

namespace propense::cli {
namespace {

const Option goal_option{
    "--goal", "NAME", "estimate the counts, or find cases (default: as before, at first estimate)",
    "goal"};
const Option moved_table{"--data", "FILE", "The table, if it has moved", "data.file"};
const Option moved_positives{"--positives", "FILE", "The file of positives, if it has moved",
                             "data.positives"};
const Option memory_option{"--memory", "SIZE", "A budget such as 2GB (default: the fit's)",
                           "memory"};

int review(const Arguments& arguments, const Session& session) {
  const std::string folder = arguments.text("DIR");
  arguments.print_summary(
      review_folder(session, folder, arguments.settings()), [&](const json& summary) {
        std::string text = summary.at("overview").get<std::string>() + "\n";
        const json& review = summary.at("review");
        if (!summary.at("sheets").empty() && review.at("may_stop") == true)
          text += "To go on all the same:\n";
        if (arguments.has("--second-look") && !summary.at("sheets").empty())
          text += "Give this sheet to a second reviewer, whose answers are final.\n";
        for (const std::string sheet : summary.at("sheets"))
          text += "Write yes, no or unsure under 'verified' in " + sheet + ", from the top down.\n";
        if (!summary.at("sheets").empty())
          return text + "Then take in the answers: propense review " + folder + "\n";
        text += "The results in " + folder + " are up to date.";
        if (review.at("may_stop") == true || review.at("next").is_null()) return text + "\n";
        return text + " For another round: propense review " + folder + " --rows N\n";
      });
  return 0;
}

int port_in(const std::string& text) {
  int port = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
  if (end == text.data() + text.size() && port >= 0 && port <= 65535) return port;
  throw InputError(fmt::format("--port: expected a number from 0 to 65535, not '{}'", text));
}

int serve(const Arguments& arguments, const Session& given) {
  const std::string listen = arguments.text("--listen", "127.0.0.1");
  const std::string origin = arguments.text("--origin");
  const propense_screen_options options{sizeof options, port_in(arguments.text("--port", "8642")),
                                        listen.c_str(), origin.empty() ? nullptr : origin.c_str(),
                                        std::getenv("PROPENSE_SECRET")};
  Session session = given;
  Screen screen(session, arguments.text("DIR"), arguments.settings(), options);
  session.on_progress({});
  print(screen.address() + "\n");
  if (!arguments.has("--quiet")) {
    print(
        "Open this link in a browser. Whoever has it can read the table and answer.\n"
        "Each answer is saved at once. Ctrl-C ends the screen, and brings the results up to "
        "date.\n");
  }
  if (arguments.has("--listen") && !origin.starts_with("https://"))
    print_warning(
        "the screen itself does not encrypt; put a TLS proxy before it, and name that in --origin");
  std::fflush(stdout);

  while (!was_interrupted()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  session.resume();
  screen.close();
  return 0;
}

int export_table(const Arguments& arguments, const Session& session) {
  const std::string file = arguments.out_file();
  if (file == "-" && arguments.has("--json"))
    throw InputError("--json needs --out, since the table would go to standard output too");
  const std::string text =
      export_folder(session, arguments.text("DIR"), file, arguments.settings());
  arguments.print_summary(text, [&](const json& result) {
    if (file == "-") return std::string();
    const std::string wrote =
        fmt::format("Wrote {} rows to {}.", result.at("rows").get<std::int64_t>(), file);
    for (const json& notice : result.at("notices")) {
      if (notice.at("code") == "export_unchecked") return wrote + "\n";
    }
    std::string design;
    for (const auto& [role, column] : result.at("design").items())
      design += fmt::format("{} {} '{}'", design.empty() ? ", by the" : ", the", role,
                            column.get<std::string>());
    return fmt::format("{} Analyse 'corrected' with survey or robust errors{}.\n", wrote, design);
  });
  return 0;
}

}  // namespace

Command review_command() {
  const Options own{
      {"DIR", "", "The folder of a fit; its results are brought up to date"},
      {"--rows", "N", "Also write a sheet with so many more rows to check", "rows"},
      {"--budget", "X", "Or a sheet of as many rows as this pays for, by --cost", "budget"},
      {"--second-look", "N",
       "Or a sheet of so many answered rows, for a second reviewer whose answers are final",
       "second_look"},
      goal_option,
      {"--recall", "R",
       "Find this share of all positives, such as 0.95, and say when to stop (default: as before; "
       "0 for none)",
       "recall"},
      by_option,
      {"--seed", "N", "For the draw (default: the fit's)", "seed"},
      moved_table,
      moved_positives,
      set_option("review.chooser=neyman"),
      memory_option,
      json_option};
  return {"review",
          "Check a few rows at a time, to learn the true number or to find the most cases",
          "propense review propense-out --rows 100\n"
          "  (write yes or no in the column 'verified' of propense-out/review/round-1.csv)\n"
          "  propense review propense-out",
          concatenated({own, money_options, list_options, session_options}), review};
}

Command serve_command() {
  const Options own{
      {"DIR", "", "The folder of a fit"},
      {"--criteria", "FILE", "Text that says what makes a case positive (default: as before)",
       "criteria"},
      goal_option,
      {"--recall", "R", "Find this share of all positives, such as 0.95, and say when to stop",
       "recall"},
      {"--port", "N", "0 picks a free one (default: 8642)"},
      {"--listen", "ADDRESS", "Where a proxy on another machine can reach it (default: 127.0.0.1)"},
      {"--origin", "URL", "Under which a TLS proxy offers it, such as https://review.example.org"},
      {"--hold", "SECONDS", "After which the case of a closed page goes to another (default: 120)",
       "hold"},
      {"--seed", "N", "For the draws (default: the fit's)", "seed"},
      moved_table,
      moved_positives,
      by_option,
      set_option("review.chooser=neyman")};
  return {"serve", "Check rows in a browser, one key each, alone or as a team",
          "propense serve propense-out --criteria criteria.txt",
          concatenated({own, session_options}), serve};
}

Command export_command() {
  const Options own{{"DIR", "", "The folder of a fit; every answer on its sheets counts"},
                    {"--out", "FILE", "The CSV file to write (default: standard output)"},
                    moved_table,
                    moved_positives,
                    memory_option,
                    json_option};
  return {"export", "Write a reviewed table for analysis, with a corrected class for every row",
          "propense export propense-out --out analysis.csv", concatenated({own, session_options}),
          export_table};
}

}  // namespace propense::cli
