#include "cli/live/game_client.hpp"

#include "base/log.hpp"
#include "cli/game_folder.hpp"

#include <future>

namespace uthunk::cli {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<os::Channel> connect_through(const fs::path& folder) {
    for (const std::string& name : control::read_addresses(folder / control::address_file)) {
        if (auto channel = os::Channel::connect(name)) {
            return channel;
        }
    }
    return nullptr;
}

std::unique_ptr<os::Channel> connect_to_game(const std::string& place) {
    std::error_code error;
    const fs::path start = fs::canonical(os::to_path(place), error);
    if (error) {
        fail("{}: there is no such folder", place);
    }
    std::vector<fs::path> folders = roots_under(start);
    folders.insert(folders.begin(), start);
    for (fs::path folder = start; folder.has_relative_path();) {
        folders.push_back(folder = folder.parent_path());
    }
    for (const fs::path& folder : folders) {
        if (auto channel = connect_through(folder)) {
            return channel;
        }
    }
    fail("no game is running in {}. Start the game, or `uthunk run --live`, or name its folder with --root. "
         "A game with control = off under [debug] in uthunk.ini cannot be reached",
         os::to_utf8(start));
}

rapidjson::Document error_answer(const std::string& text) {
    return control::parse_message(fmt::format(R"({{"error":{}}})", json_string(text)), SIZE_MAX);
}

} // namespace

GameClient::GameClient(const std::string& place, Receiver on_event)
    : channel_(connect_to_game(place)), on_event_(std::move(on_event)), reader_(&GameClient::receive, this) {}

GameClient::~GameClient() {
    hang_up();
    reader_.join();
}

bool GameClient::has_ended() const {
    const std::lock_guard lock(mutex_);
    return !ending_.empty();
}

void GameClient::send(std::string_view name, std::string_view with, Receiver on_answer) {
    std::unique_lock lock(mutex_);
    const std::string line =
        fmt::format("{{\"id\":{},\"do\":{},\"with\":{}}}\n", ++last_id_, json_string(name), with);
    std::string problem = ending_;
    try {
        // The game could not tell which request its refusal is for.
        line.size() > control::longest_request
            ? fail("a request may have {} MB", control::longest_request >> 20)
            : void(control::parse_message(line, control::most_values_in_request));
    } catch (const Error& error) {
        problem = error.what();
    }
    if (!problem.empty()) {
        lock.unlock();
        on_answer(error_answer(problem));
        return;
    }
    awaited_[last_id_] = std::move(on_answer);
    lock.unlock();
    const std::lock_guard turn(writing_);
    static_cast<void>(channel_->write(line)); // the reader hears of a failure
}

rapidjson::Document GameClient::ask(std::string_view name, std::string_view with,
                                    std::chrono::seconds patience) {
    const auto promise = std::make_shared<std::promise<rapidjson::Document>>();
    auto future = promise->get_future();
    send(name, with, [promise](const rapidjson::Value& answer) {
        if (member_of(answer, "error").IsString()) {
            promise->set_exception(std::make_exception_ptr(Error(text_of(answer, "error"))));
            return;
        }
        rapidjson::Document result;
        result.CopyFrom(member_of(answer, "result"), result.GetAllocator());
        promise->set_value(std::move(result));
    });
    if (future.wait_for(patience) != std::future_status::ready) {
        fail("the game has not answered for {} seconds: it may be loading", patience.count());
    }
    return future.get();
}

void GameClient::receive() {
    std::string ending = "the game has ended, or has dropped this connection";
    try {
        control::LineReader lines(*channel_, control::longest_answer);
        while (const auto line = lines.next()) {
            const rapidjson::Document message = control::parse_message(*line, SIZE_MAX);
            std::unique_lock lock(mutex_);
            const auto awaited = awaited_.extract(integer_of(message, "id"));
            lock.unlock();
            if (awaited) {
                awaited.mapped()(message);
            } else if (message.HasMember("error")) {
                ending = text_of(message, "error");
            } else if (on_event_) {
                on_event_(message);
            }
        }
    } catch (const Error& error) {
        ending = error.what();
    }
    std::unique_lock lock(mutex_);
    ending_ = ending;
    const auto unanswered = std::move(awaited_);
    lock.unlock();
    for (const auto& [id, receiver] : unanswered) {
        receiver(error_answer(ending));
    }
    on_event_ ? on_event_(rapidjson::Value()) : void();
}

std::string json_string(std::string_view text) {
    const std::string whole(text);
    return control::to_json(rapidjson::Value(rapidjson::StringRef(whole.c_str(), whole.size())));
}

const rapidjson::Value& member_of(const rapidjson::Value& object, const char* name) {
    static const rapidjson::Value null;
    if (!object.IsObject()) {
        return null;
    }
    const auto found = object.FindMember(name);
    return found != object.MemberEnd() ? found->value : null;
}

std::string text_of(const rapidjson::Value& object, const char* name) {
    const rapidjson::Value& member = member_of(object, name);
    return member.IsString() ? std::string(member.GetString(), member.GetStringLength()) : "";
}

std::int64_t integer_of(const rapidjson::Value& object, const char* name) {
    return member_of(object, name).IsInt64() ? object[name].GetInt64() : 0;
}

LogFollower::LogFollower(GameClient& game, std::function<void(std::string_view)> on_line,
                         std::optional<std::int64_t> after)
    : game_(game), on_line_(std::move(on_line)),
      last_(after ? *after : integer_of(game.ask("log", "{}"), "last")) {}

void LogFollower::catch_up() {
    const std::lock_guard lock(mutex_);
    try {
        for (std::int64_t goal = INT64_MAX; last_ < goal;) {
            const rapidjson::Document part = game_.ask("log", fmt::format(R"({{"after":{}}})", last_));
            const auto lines = member_of(part, "lines").GetArray();
            const std::int64_t missed = integer_of(part, "last") - lines.Size() - last_;
            missed > 0 ? on_line_(fmt::format("({} lines came too fast, and are only in the log)", missed))
                       : void();
            for (const rapidjson::Value& line : lines) {
                on_line_({line.GetString(), line.GetStringLength()});
            }
            last_ = integer_of(part, "last");
            goal = std::min(goal, integer_of(part, "newest"));
        }
    } catch (const Error&) {
        return; // whoever asks next is told
    }
}

void LogFollower::keep_up() {
    thread_ = std::jthread([this](const std::stop_token& stop) {
        // A game that runs no frames would never answer.
        const std::stop_callback at_stop(stop, [this] { game_.hang_up(); });
        while (!stop.stop_requested() && !game_.has_ended()) {
            catch_up();
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
    });
}

} // namespace uthunk::cli
