#pragma once

// The errors of one compilation. A declaration that has one is left out and the rest goes on, so this also
// knows which later errors merely follow from that.

#include "base/log.hpp"

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace uthunk::angelscript {

struct SourceFile {
    std::string name;
    std::string text;
};

// The name of the file that holds what the scripts use of uthunk's own AngelScript.
inline constexpr std::string_view library_file = "<library>";
// Stands in the code for an expression whose error has been reported.
inline constexpr std::string_view broken_word = "__Broken";

struct Diagnostic {
    std::string file;
    int line = 0;
    std::string message;
    // The line as some pass has left it, and the place in that. Empty if only the line is known.
    std::string context = {};
    std::size_t offset = 0;
};

struct PlacedError : Error {
    explicit PlacedError(Diagnostic placed);
    Diagnostic diagnostic;
};

[[noreturn]] void fail_at(std::string_view file, int line, std::string_view message);

// Gives an Error that `action` throws that place, unless it has one.
void rethrow_at(std::string_view file, int line);
template <class Action>
decltype(auto) at_line(std::string_view file, int line, Action action) {
    try {
        return action();
    } catch (...) {
        rethrow_at(file, line);
        throw;
    }
}

using Words = std::set<std::string, std::less<>>;

struct Faults {
    // Returns false if `action` has thrown an Error, which is then among the errors.
    template <class Action>
    bool attempt(std::string_view file, int line, Action action) {
        try {
            at_line(file, line, action);
            return true;
        } catch (const PlacedError& error) {
            add(error.diagnostic);
            return false;
        }
    }

    // Drops one whose message names something broken.
    void add(Diagnostic error);
    // Before the bodies were compiled. The compiler would only say the same in other words.
    [[nodiscard]] bool had_error_at(std::string_view file, int line) const;

    // A line of "file:line:column: message" for each error, in the order of the sources.
    [[nodiscard]] std::vector<std::string> lines(const std::vector<SourceFile>& sources) const;
    // The first hundred of those.
    [[nodiscard]] std::string text(const std::vector<SourceFile>& sources) const;
    // "N of M files compile", which counts those that have no error of their own.
    [[nodiscard]] std::string summary(const std::vector<SourceFile>& sources) const;

    std::vector<Diagnostic> errors = {};
    std::set<std::pair<std::string, int>> early_places = {}; // of those that had_error_at() means
    Words broken = {std::string(broken_word)};               // names whose declarations have been left out
    Words mistyped = {};   // members that have been given a stand-in for their type
    Words incomplete = {}; // classes of which an ancestor is missing
};

// Calls `visit` with each word of the text, and with each other letter that is no blank.
template <class Visit>
void for_each_piece(std::string_view text, Visit visit) {
    const auto is_part = [](char letter) {
        return (letter >= '0' && letter <= '9') || letter == '_' ||
               ((letter | 32) >= 'a' && (letter | 32) <= 'z');
    };
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
        end = at + 1;
        while (end < text.size() && is_part(text[at]) && is_part(text[end])) {
            ++end;
        }
        if (static_cast<unsigned char>(text[at]) > ' ') {
            visit(text.substr(at, end - at));
        }
    }
}

// Whether the message has one of the words between single quotes.
bool quotes_any(std::string_view message, const Words& words);
// What to add to the error about an unknown type, if anything.
std::string_view hint_for_type(std::string_view name);

} // namespace uthunk::angelscript
