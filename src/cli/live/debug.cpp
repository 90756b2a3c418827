// The debug adapter. The game answers most of the protocol itself, so this frames the messages, and finds or
// starts the game.

#include "base/log.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/game_client.hpp"
#include "cli/live/private_folder.hpp"
#include "cli/sandbox_run.hpp"
#include "loader/protocol.hpp"

#include <charconv>
#include <future>
#include <iostream>

namespace uthunk::cli {
namespace {

using namespace std::chrono_literals;
using rapidjson::Value;

constexpr std::string_view capabilities =
    R"({"supportsConfigurationDoneRequest":true,"supportsConditionalBreakpoints":true,)"
    R"("supportsHitConditionalBreakpoints":true,"supportsLogPoints":true,"supportsEvaluateForHovers":true,)"
    R"("supportsSetVariable":true})";

// Nothing at the end of the input.
std::optional<std::string> read_framed_message() {
    constexpr std::string_view length_field = "Content-Length:";
    std::optional<std::size_t> length;
    std::array<char, 1024> header{};
    while (std::cin.getline(header.data(), header.size())) {
        std::string_view line = header.data();
        if (line.starts_with(length_field)) {
            line.remove_prefix(std::min(line.find_first_not_of(' ', length_field.size()), line.size()));
            std::from_chars(line.data(), line.data() + line.size(), length.emplace(SIZE_MAX));
        } else if (line.empty() || line == "\r") {
            if (!length || *length > control::longest_request) {
                fail("a message needs a Content-Length of up to {} MB", control::longest_request >> 20);
            }
            std::string text(*length, '\0');
            return std::cin.read(text.data(), static_cast<std::streamsize>(*length)) ? std::optional(text)
                                                                                     : std::nullopt;
        }
    }
    if (!std::cin.eof()) {
        fail("a header may have {} bytes", header.size());
    }
    return std::nullopt;
}

// A sandbox that waits for the debugger, and ends with this.
class LaunchedSandbox {
public:
    explicit LaunchedSandbox(const Value& arguments) {
        SandboxRun run;
        run.paths = {text_of(arguments, "program")};
        if (std::error_code ignored; !std::filesystem::exists(os::to_path(run.paths[0]), ignored)) {
            fail(R"("program" must be a mod's folder, a root or a script, and is '{}')", run.paths[0]);
        }
        run.profile = text_of(arguments, "engine");
        run.dump = text_of(arguments, "dump");
        run.actors = member_of(arguments, "actors").IsInt() ? arguments["actors"].GetInt() : run.actors;
        run.environment = {fmt::format("{}={}", loader::control_variable, place()),
                           fmt::format("{}=1", loader::debugger_variable)};
        lifeline_ = make_pipe();
        run.until = lifeline_.read_end;
        run.output = standard_error();
        status_ = std::async(std::launch::async, run_in_sandbox, run);
    }
    LaunchedSandbox(const LaunchedSandbox&) = delete;
    LaunchedSandbox& operator=(const LaunchedSandbox&) = delete;
    ~LaunchedSandbox() { close_handle(lifeline_.write_end); }

    [[nodiscard]] std::string place() const { return os::to_utf8(folder_.path); }

    void wait_until_ready() {
        for (std::error_code missing;
             std::filesystem::file_size(folder_.path / control::address_file, missing) == 0 || missing;) {
            if (status_.wait_for(10ms) == std::future_status::ready) {
                fail("the sandbox has ended with the status {}: `uthunk run` with the same options says why",
                     status_.get());
            }
        }
    }

private:
    PrivateFolder folder_;
    Pipe lifeline_{};
    std::future<int> status_;
};

class Adapter {
public:
    explicit Adapter(std::string place) : place_(std::move(place)) {}

    // Returns false once the editor has said goodbye.
    bool handle(const Value& request) {
        const Asked asked{integer_of(request, "seq"), text_of(request, "command")};
        const Value& arguments = member_of(request, "arguments");
        try {
            if (asked.command == "initialize") {
                counts_from_one(arguments)
                    ? respond(asked, capabilities)
                    : fail("uthunk debug needs lines that count from 1, and plain paths");
            } else if (asked.command == "attach" || asked.command == "launch") {
                begin(asked, arguments);
            } else if (asked.command == "threads") {
                respond(asked, R"({"threads":[{"id":1,"name":"Game thread"}]})");
            } else if (asked.command == "setExceptionBreakpoints") {
                respond(asked, "{}");
            } else if (asked.command == "disconnect") {
                is_leaving_ = true;
                log_.reset();
                game_.reset();
                sandbox_.reset();
                respond(asked, "{}");
                return false;
            } else {
                forward(asked, arguments);
            }
        } catch (const std::exception& error) {
            refuse(asked, error.what());
        }
        return true;
    }

private:
    struct Asked {
        std::int64_t number;
        std::string command;
    };

    static bool counts_from_one(const Value& arguments) {
        return !member_of(arguments, "linesStartAt1").IsFalse() && text_of(arguments, "pathFormat") != "uri";
    }

    void write(std::string_view members) {
        const std::lock_guard lock(output_);
        const std::string text = fmt::format(R"({{"seq":{},{}}})", ++last_number_, members);
        fmt::print("Content-Length: {}\r\n\r\n{}", text.size(), text);
        std::fflush(stdout);
    }

    void write_response(const Asked& asked, std::string_view outcome) {
        write(fmt::format(R"("type":"response","request_seq":{},"command":{},{})", asked.number,
                          json_string(asked.command), outcome));
    }

    void respond(const Asked& asked, std::string_view body) {
        write_response(asked, fmt::format(R"("success":true,"body":{})", body));
    }

    void refuse(const Asked& asked, std::string_view message) {
        write_response(asked, fmt::format(R"("success":false,"message":{})", json_string(message)));
    }

    void announce(std::string_view event, std::string_view body) {
        write(fmt::format(R"("type":"event","event":{},"body":{})", json_string(event), body));
    }

    void begin(const Asked& asked, const Value& arguments) {
        if (log_) {
            fail("the debugger is attached already");
        }
        std::string place = member_of(arguments, "root").IsString() ? text_of(arguments, "root") : place_;
        if (asked.command == "launch") {
            sandbox_ = std::make_unique<LaunchedSandbox>(arguments);
            sandbox_->wait_until_ready();
            place = sandbox_->place();
        }
        is_leaving_ = true;
        game_.reset();
        game_ = std::make_unique<GameClient>(place, [this](const Value& event) {
            !event.IsNull() ? announce(text_of(event, "event"), control::to_json(member_of(event, "body")))
            : is_leaving_   ? void()
                            : announce("terminated", "{}");
        });
        mod_ = control::to_json(member_of(arguments, "mod"));
        game_->ask("debug", fmt::format(R"({{"command":"attach","arguments":{{"mod":{}}}}})", mod_), 60s);
        is_leaving_ = false;
        const auto show = [this](std::string_view line) {
            announce("output", fmt::format(R"({{"category":"{}","output":{}}})",
                                           line.starts_with("ERROR ") ? "stderr" : "stdout",
                                           json_string(std::string(line) + '\n')));
        };
        // Its requests also tell the game that the debugger is still there.
        log_ = std::make_unique<LogFollower>(*game_, show);
        log_->keep_up();
        respond(asked, "{}");
        announce("initialized", "{}");
    }

    void forward(const Asked& asked, const Value& arguments) {
        if (!game_) {
            fail("the debugger is not attached");
        }
        const std::string with = fmt::format(R"({{"command":{},"arguments":{}}})", json_string(asked.command),
                                             control::to_json(arguments));
        const bool is_typed = asked.command == "evaluate" && text_of(arguments, "context") == "repl";
        game_->send("debug", with,
                    [this, game = game_.get(), asked, is_typed,
                     code = text_of(arguments, "expression")](const Value& answer) {
                        const Value& result = member_of(answer, "result");
                        is_typed&& text_of(answer, "error") == "the game is running"
                            ? evaluate_in_running_game(*game, asked, code)
                        : answer.HasMember("error")
                            ? refuse(asked, text_of(answer, "error"))
                            : respond(asked, result.IsObject() ? control::to_json(result) : "{}");
                    });
    }

    void evaluate_in_running_game(GameClient& game, const Asked& asked, const std::string& code) {
        game.send("evaluate", fmt::format(R"({{"mod":{},"code":{}}})", mod_, json_string(code)),
                  [this, asked](const Value& answer) {
                      const Value& outcome = member_of(answer, "result");
                      member_of(outcome, "passed").IsTrue()
                          ? respond(asked, fmt::format(R"({{"result":{},"variablesReference":0}})",
                                                       json_string(text_of(outcome, "text"))))
                          : refuse(asked, text_of(answer, "error") + text_of(outcome, "problem"));
                  });
    }

    std::string place_;
    std::string mod_; // as JSON
    std::mutex output_;
    std::int64_t last_number_ = 0;
    std::atomic<bool> is_leaving_ = false;
    // Each needs those before it.
    std::unique_ptr<LaunchedSandbox> sandbox_;
    std::unique_ptr<GameClient> game_;
    std::unique_ptr<LogFollower> log_;
};

} // namespace

int debug(const std::string& place) {
    use_binary_streams();
    Adapter adapter(place);
    for (bool goes_on = true; const auto text = goes_on ? read_framed_message() : std::nullopt;) {
        goes_on = adapter.handle(control::parse_message(*text, SIZE_MAX));
    }
    return 0;
}

} // namespace uthunk::cli
