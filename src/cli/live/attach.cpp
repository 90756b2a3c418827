#include "base/log.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/game_client.hpp"
#include "tools/terminal/terminal.hpp"

#include <algorithm>

namespace uthunk::cli {
namespace {

using namespace std::chrono_literals;

void print_plainly(std::FILE* stream, std::string_view text) {
    fmt::print(stream, "{}\n", terminal::as_plain_text(text));
    std::fflush(stream);
}

class Prompt {
public:
    Prompt(const std::string& place, const std::string& mod)
        : game_(place), mod_(mod.empty() ? "null" : json_string(mod)),
          greeting_(game_.ask("hello", fmt::format(R"({{"mod":{}}})", mod_), 60s)),
          log_(game_, std::bind_front(&Prompt::show_if_own, this)) {}

    // Returns whether it has run to its end. `more` gives the next line of a statement that is unfinished.
    bool run(std::string code, const std::function<std::optional<std::string>()>& more) {
        for (;;) {
            const rapidjson::Document outcome =
                game_.ask("evaluate", fmt::format(R"({{"mod":{},"code":{}}})", mod_, json_string(code)));
            if (const auto line = member_of(outcome, "is_unfinished").IsTrue() ? more() : std::nullopt) {
                code += '\n' + *line;
                continue;
            }
            log_.catch_up();
            const bool has_passed = member_of(outcome, "passed").IsTrue();
            if (!has_passed || outcome.HasMember("text")) {
                print_plainly(has_passed ? stdout : stderr,
                              text_of(outcome, has_passed ? "text" : "problem"));
            }
            return has_passed;
        }
    }

    bool run_input() {
        if (terminal::is_interactive()) {
            print_plainly(stdout, fmt::format("uthunk {}, in the state of {}. The end of the input leaves.",
                                              text_of(greeting_, "version"), text_of(greeting_, "name")));
            log_.keep_up();
        }
        const terminal::Completer completer = std::bind_front(&Prompt::complete, this);
        bool has_failed = false;
        while (const auto line = terminal::read_line("> ", completer)) {
            try {
                has_failed = !run(*line, [&] { return terminal::read_line(">> ", completer); }) || has_failed;
            } catch (const Error& error) {
                if (game_.has_ended()) {
                    throw;
                }
                has_failed = true;
                print_plainly(stderr, error.what());
            }
        }
        return terminal::is_interactive() || !has_failed;
    }

private:
    // What the mod prints, and the errors that name it.
    void show_if_own(std::string_view line) const {
        const std::string tag = fmt::format("[{}] ", text_of(greeting_, "tag"));
        const std::string_view first_line = line.substr(0, line.find('\n'));
        const std::size_t start =
            line.starts_with("ERROR ") || line.starts_with("WARNING ") ? line.find(' ') + 1 : 0;
        if (line.substr(start).starts_with(tag)) {
            print_plainly(start != 0 ? stderr : stdout,
                          fmt::format("{}{}", line.substr(0, start), line.substr(start + tag.size())));
        } else if (line.starts_with('(') ||
                   (start != 0 &&
                    first_line.find(fmt::format("({})", text_of(greeting_, "name"))) != std::string::npos)) {
            print_plainly(stderr, line);
        }
    }

    std::vector<std::string> complete(std::string_view word) {
        std::vector<std::string> words;
        try {
            const rapidjson::Document found =
                game_.ask("complete", fmt::format(R"({{"mod":{},"word":{}}})", mod_, json_string(word)), 2s);
            for (const rapidjson::Value& entry : found.GetArray()) {
                words.emplace_back(entry.GetString());
            }
        } catch (const Error&) {
            words.clear(); // the line's own request will say why
        }
        return words;
    }

    GameClient game_;
    std::string mod_; // as JSON
    rapidjson::Document greeting_;
    LogFollower log_;
};

} // namespace

int attach(const std::string& place, const std::string& mod, const Words& code) {
    Prompt prompt(place, mod);
    try {
        const auto run = [&](const std::string& text) {
            return prompt.run(text, [] { return std::nullopt; });
        };
        return (code.empty() ? prompt.run_input() : std::ranges::all_of(code, run)) ? 0 : exit_failed;
    } catch (const Error& error) {
        base::log(base::Level::error, terminal::as_plain_text(error.what()));
        return exit_failed;
    }
}

} // namespace uthunk::cli
