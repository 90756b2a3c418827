#pragma once

// The command's end of the protocol in tools/control.

#include "tools/control/protocol.hpp"

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

namespace uthunk::cli {

class GameClient {
public:
    // It runs on the client's own thread, in the order in which the game has sent its messages.
    using Receiver = std::function<void(const rapidjson::Value& message)>;

    // `place` is a root, a folder within one, a game's folder, or where `uthunk run --live` was started.
    // Throws if no game answers. `on_event` gets the game's events, and null once it has gone.
    explicit GameClient(const std::string& place, Receiver on_event = nullptr);
    GameClient(const GameClient&) = delete;
    GameClient& operator=(const GameClient&) = delete;
    ~GameClient();

    [[nodiscard]] bool has_ended() const;
    // Ends every wait for an answer.
    void hang_up() const { channel_->shut_down(); }

    // `with` is JSON. The answer has "result" or "error", also if the game goes away first.
    void send(std::string_view name, std::string_view with, Receiver on_answer);
    // Returns the result. Throws the game's error, and once the game has taken too long.
    rapidjson::Document ask(std::string_view name, std::string_view with,
                            std::chrono::seconds patience = std::chrono::hours(1'000'000));

private:
    void receive();

    std::unique_ptr<os::Channel> channel_;
    Receiver on_event_;
    mutable std::mutex mutex_;
    std::mutex writing_;
    std::map<std::int64_t, Receiver> awaited_;
    std::int64_t last_id_ = 0;
    std::string ending_; // why no more answers come
    std::thread reader_;
};

std::string json_string(std::string_view text);

// These take any value, and give null, an empty text or 0 for what it lacks.
const rapidjson::Value& member_of(const rapidjson::Value& object, const char* name);
std::string text_of(const rapidjson::Value& object, const char* name);
std::int64_t integer_of(const rapidjson::Value& object, const char* name);

// Hands on the lines of the game's log, from some line on.
class LogFollower {
public:
    // Without `after`, it starts with the next line.
    LogFollower(GameClient& game, std::function<void(std::string_view line)> on_line,
                std::optional<std::int64_t> after = std::nullopt);

    // Returns once all that has been logged so far is handed on, or the game has gone.
    void catch_up();
    // Does that ten times a second, on a thread of its own. The follower's end then hangs up.
    void keep_up();

private:
    GameClient& game_;
    std::function<void(std::string_view)> on_line_;
    std::mutex mutex_;
    std::int64_t last_;
    std::jthread thread_;
};

} // namespace uthunk::cli
