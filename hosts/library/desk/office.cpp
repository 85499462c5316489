#include "desk/office.hpp"

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "study/upgrade.hpp"

namespace propense::desk {
namespace {

using namespace std::chrono_literals;

constexpr auto look_at_folder_every = 250ms;
constexpr auto save_results_every = 60s;

struct InUse : std::runtime_error {
  InUse() : std::runtime_error("another command is at work on this review") {}
};

runtime::Call::Spelling current_spelling() {
  const auto* spelling = runtime::Call::spelling();
  return spelling != nullptr ? *spelling : runtime::Call::Spelling();
}

std::unique_ptr<study::FolderLock> claim(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder / "review");
  auto lock = std::make_unique<study::FolderLock>(folder / "review");
  if (lock->is_held()) return lock;
  throw InputError(runtime::printable(folder.string()) +
                   ": is on a screen already; any number of reviewers can share that one's link");
}

}  // namespace

Office::Office(study::Study study, runtime::ThreadPool& pool, Dealer::Clock::duration hold,
               std::optional<std::uint64_t> seed)
    : path_(study.folder()),
      pool_(pool),
      spelling_(current_spelling()),
      only_screen_(claim(path_)),
      folder_(std::move(study), pool),
      shared_{
          Books(path_ / "review" / study::ledger_name),
          Dealer(shared_.books, seed.value_or(folder_.study().fitted().model.spec.seed), hold)} {
  adopt(folder_.take_opened());
  threads_.emplace_back([this] { keep_doing(&Office::make_deck, &Shared::order_problem); });
  threads_.emplace_back([this] { keep_doing(&Office::keep_up, &Shared::count_problem); });
}

void Office::stop() {
  read([&](Shared&) { is_stopping_ = true; });
  changed_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

void Office::read(const std::function<void(Shared&)>& look) {
  const Lock lock(mutex_);
  look(shared_);
}

void Office::write(const std::function<void(Shared&)>& change) {
  const Lock lock(mutex_);
  if (!dealing_) throw std::runtime_error("the table or a sheet has changed, and is being read");
  write(lock, change);
}

void Office::write(const Lock& /*held*/, const std::function<void(Shared&)>& change) {
  ledger::Ledger& ledger = shared_.books.ledger;
  try {
    if (ledger.resume(100ms)) ++shared_.changes;
  } catch (const ledger::Database::Busy&) {
    throw InUse();
  }
  if (is_behind()) shared_.dealer.drop_deck();
  changed_.notify_all();
  try {
    change(shared_);
    ledger.commit();
  } catch (...) {
    shared_.dealer.drop_deck();  // it may lack a card that was never handed out
    ++shared_.changes;
    ledger.roll_back();
    throw;
  }
}

bool Office::is_behind() const {
  const auto& draws = shared_.books.ledger.draws();
  return draws.size() > known_draws_ &&
         !std::ranges::all_of(std::span(draws).subspan(known_draws_), &ledger::Entry::is_on_screen);
}

// A failure is shown on the screen until the step succeeds.
void Office::keep_doing(void (Office::*step)(), std::string Shared::*problem) {
  std::optional<runtime::Call> spelt;
  if (spelling_) spelt.emplace(spelling_);
  const runtime::Call call(is_stopping_);
  while (!is_stopping_) {
    const auto report = [&](const char* message) {
      read([&](Shared& all) { all.*problem = message; });
    };
    if (detail::guard(report, [&] { (this->*step)(); }) == PROPENSE_OK) {
      report("");
    } else {
      Lock lock(mutex_);
      changed_.wait_for(lock, 2s, [&] { return is_stopping_.load(); });
    }
  }
}

void Office::make_deck() {
  Lock lock(mutex_);
  changed_.wait(lock, [&] {
    return is_stopping_ || (dealing_ && shared_.ordered < shared_.changes && !is_behind());
  });
  if (is_stopping_) return;
  const auto [study, cases] = std::pair(dealing_, shared_.books.cases);
  const auto [changes, opening] = std::pair(shared_.changes, openings_);
  auto draws = shared_.books.ledger.draws();
  const std::size_t known = draws.size();
  const review::Aim aim = review::aim_in(shared_.books.ledger);
  lock.unlock();

  review::Deck deck = study->follow_to_deal(std::move(draws), aim);
  if (deck.is_of_sample) {
    std::vector<std::int64_t> places(deck.cards.size());
    std::ranges::transform(deck.cards, places.begin(), &review::Deck::Card::place);
    cases->hold(std::move(places));
  }

  lock.lock();
  if (opening != openings_ || is_behind() || aim != review::aim_in(shared_.books.ledger)) return;
  shared_.dealer.use(std::move(deck), known);
  shared_.ordered = changes;
}

void Office::keep_up() {
  const auto start = Dealer::Clock::now();
  Lock of_folder(folder_mutex_);
  catch_up(save_results_every);
  of_folder.unlock();
  // It rests for as long as it worked, since the next deck is more urgent.
  Lock lock(mutex_);
  changed_.wait_for(lock, Dealer::Clock::now() - start, [&] { return is_stopping_.load(); });
  changed_.wait_for(lock, look_at_folder_every, [&] {
    return is_stopping_ || (shared_.counted < shared_.changes && !is_behind());
  });
}

void Office::catch_up(Dealer::Clock::duration save_after) {
  bool must_open = folder_.has_changed();
  read([&](Shared& all) { must_open = must_open || (is_behind() && all.folder_problem.empty()); });
  if (must_open) reopen(std::nullopt);
  count();
  if (saved_ == shared_.counted || Dealer::Clock::now() - saved_at_ < save_after) return;
  folder_.save();
  std::tie(saved_, saved_at_) = std::pair(shared_.counted, Dealer::Clock::now());
}

void Office::count() {
  Lock lock(mutex_);
  if (shared_.counted == shared_.changes || is_behind()) return;
  const std::int64_t changes = shared_.changes;
  auto draws = shared_.books.ledger.draws();
  lock.unlock();

  study::Study& study = folder_.study();
  study.follow(std::move(draws));
  Json progress = study.progress();
  // A sample is drawn anew to hold the answered rows.
  const auto fresh =
      study.fitted().data.sampling ? std::make_shared<study::Study>(study.copy()) : nullptr;

  lock.lock();
  shared_.progress = std::move(progress);
  shared_.counted = changes;
  if (fresh) dealing_ = fresh;
}

void Office::reopen(const std::optional<study::Request>& draw) {
  std::shared_ptr<study::Study> earlier;
  read([&](Shared& all) {
    earlier = std::exchange(dealing_, nullptr);
    all.dealer.drop_deck();
    ++openings_;
  });
  try {
    folder_.reopen(draw);
    adopt(folder_.take_opened());
  } catch (const std::exception& error) {
    read([&](Shared& all) {
      dealing_ = earlier;
      all.folder_problem = error.what();
      ++all.changes;
    });
    changed_.notify_all();
    if (draw) throw;
  }
}

void Office::adopt(Folder::Opened opened) {
  for (;; std::this_thread::sleep_for(100ms)) {
    try {
      return write(Lock(mutex_), [&](Shared& all) {
        all.books.cases = std::move(opened.cases);
        all.books.snapshot = opened.handover.snapshot;
        all.books.places = std::move(opened.handover.places);
        all.folder_problem.clear();
        ++all.changes;
        known_draws_ = opened.handover.draws;
        dealing_ = std::move(opened.dealing);
      });
    } catch (const InUse&) {
      pool_.throw_if_cancelled();
    }
  }
}

void Office::draw(const study::Request& request) {
  const Lock lock(folder_mutex_);
  reopen(request);
}

void Office::with_fit(const std::function<void(const fitting::Fit&)>& use) {
  const Lock lock(folder_mutex_);
  use(folder_.study().fitted());
}

void Office::with_results(const std::function<void(study::Study&)>& use) {
  const Lock lock(folder_mutex_);
  catch_up(0s);
  use(folder_.study());
}

}  // namespace propense::desk
