#include "tools/terminal/terminal.hpp"

#include "base/log.hpp"
#include "os/library.hpp"
#include "os/system.hpp"

#include <unistd.h>
#include <utf8.h>

#include <clocale>
#include <cstdio>
#include <cstring>

namespace uthunk::terminal {
namespace {

constexpr int lines_of_history = 1000;

// libedit, as far as it stands in for readline.
class LineEditor {
public:
    // Null where the library is not installed.
    static LineEditor* open() {
        try {
            return new LineEditor(os::load_library("libedit.so.2", false));
        } catch (const Error&) {
            return nullptr;
        }
    }

    std::optional<std::string> read(const char* prompt, const Completer& completer) {
        current_completer = &completer;
        const std::unique_ptr<char, void (*)(void*)> line(symbol<char*(const char*)>("readline")(prompt),
                                                          std::free);
        if (line && *line != 0) {
            symbol<int(const char*)>("add_history")(line.get());
            symbol<int(const char*)>("write_history")(history_file_.c_str());
        }
        return line ? std::optional<std::string>(line.get()) : std::nullopt;
    }

private:
    explicit LineEditor(void* library) : library_(library) {
        const auto home = os::read_variable("HOME");
        history_file_ = home ? *home + "/.uthunk_history" : "/dev/null";
        std::setlocale(LC_CTYPE, "");
        symbol<const char*>("rl_basic_word_break_characters") = " \t\"'=<>+-*/%^#~&|;,(){}[]";
        symbol<char* (*)(const char*, int)>("rl_completion_entry_function") = match_at;
        appended_letter = &symbol<int>("rl_completion_append_character");
        symbol<void(int)>("stifle_history")(lines_of_history);
        symbol<int(const char*)>("read_history")(history_file_.c_str());
    }

    template <class T>
    T& symbol(const char* name) const {
        return *reinterpret_cast<T*>(os::find_symbol(library_, name));
    }

    static char* match_at(const char* word, int number) {
        static auto& matches = *new std::vector<std::string>;
        if (number == 0) {
            matches = (*current_completer)(word);
            *appended_letter = 0;
        }
        const auto index = static_cast<std::size_t>(number);
        return index < matches.size() ? strdup(as_plain_text(matches[index]).c_str()) : nullptr;
    }

    static inline const Completer* current_completer = nullptr;
    static inline int* appended_letter = nullptr;

    void* library_;
    std::string history_file_;
};

} // namespace

bool is_interactive() {
    return isatty(STDIN_FILENO) != 0;
}

std::optional<std::string> read_line(const char* prompt, const Completer& completer) {
    static LineEditor* editor = is_interactive() ? LineEditor::open() : nullptr;
    if (editor != nullptr) {
        return editor->read(prompt, completer);
    }
    std::fputs(is_interactive() ? prompt : "", stdout);
    std::fflush(stdout);
    std::string line;
    int letter = 0;
    while ((letter = std::getchar()) != EOF && letter != '\n') {
        line += static_cast<char>(letter);
    }
    return letter != EOF || !line.empty() ? std::optional(line) : std::nullopt;
}

std::string as_plain_text(std::string_view text) {
    std::string plain;
    for (auto next = text.begin(); next != text.end();) {
        for (const auto invalid = utf8::find_invalid(next, text.end()); next != invalid;) {
            const auto start = next;
            const std::uint32_t letter = utf8::unchecked::next(next);
            const bool is_command =
                (letter < ' ' && letter != '\n' && letter != '\t') || (letter >= 0x7F && letter < 0xA0);
            plain += is_command ? fmt::format("\\x{:02X}", letter) : std::string(start, next);
        }
        if (next != text.end()) {
            plain += fmt::format("\\x{:02X}", static_cast<unsigned char>(*next++));
        }
    }
    return plain;
}

} // namespace uthunk::terminal
