#include "angelscript/compiler/build_errors.hpp"

#include "angelscript/preprocessor/syntax.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

constexpr std::size_t max_candidates = 3;

struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;

    auto operator<=>(const Range&) const = default;
};

// The errors of one file.
class FileErrors {
public:
    FileErrors(Faults& faults, const std::string& file, const std::string& code)
        : faults_(faults), code_(code), tokens_(file, code) {
        for (std::size_t at = 0; at < code.size(); at = std::min(code.find('\n', at), code.size()) + 1) {
            line_starts_.push_back(at);
        }
        for (std::size_t at = 0; at < tokens_.size(); ++at) {
            offsets_.push_back(static_cast<std::size_t>(tokens_[at].text.data() - code.data()));
        }
        list_declarations(0, tokens_.size());
    }

    [[nodiscard]] bool is_in_body(const Registry::Message& message) const {
        const std::size_t at = token_at(message);
        const Range whole = declaration_around(at);
        return tokens_[whole.end - 1].is("}") && at > tokens_[whole.end - 1].enclosing;
    }

    // Blanks the declaration in `edited`, a copy of the code.
    void drop_declaration(const Registry::Message& message, std::string& edited) {
        const Range whole = declaration_around(token_at(message));
        if (!seen_.insert(whole).second || whole.begin == whole.end) {
            return;
        }
        add(message);
        std::size_t name = whole.begin;
        while (name + 1 < whole.end && !tokens_[name + 1].is_any({"(", "=", ";"})) {
            ++name;
        }
        const std::string_view text = tokens_[name].text;
        if (message.file != library_file) {
            faults_.broken.emplace(
                text.substr(text.find("__") == std::string_view::npos ? 0 : text.rfind("__") + 2));
        }
        const auto first = edited.begin() + static_cast<std::ptrdiff_t>(offsets_[whole.begin]);
        std::replace_if(
            first, edited.begin() + static_cast<std::ptrdiff_t>(offsets_[whole.end - 1] + 1),
            [](char letter) { return letter != '\n'; }, ' ');
    }

    // Only the first error of a statement is its own.
    void add_body_error(const Registry::Message& message) {
        const std::size_t at = token_at(message);
        const Range function = declaration_around(at);
        const bool is_first = std::exchange(function_, function) != function;
        if (is_first) {
            unknown_locals_.clear();
        }
        const Range statement = statement_around(at);
        if (!seen_.insert(statement).second) {
            return;
        }
        if (!follows_from_another(message, function, statement)) {
            add(message);
        }
        // The compiler has taken its type for `int`, or has not declared it.
        std::size_t name = statement.begin + (tokens_[statement.begin].is("for") ? 2 : 0);
        const auto type = try_type(tokens_, name);
        if (type && tokens_[name].is_word() &&
            (type->name == "auto" || type->reference != Reference::none || at < name)) {
            unknown_locals_.emplace(tokens_[name].text);
        }
    }

    [[nodiscard]] bool has_error_in_function(const Registry::Message& message) const {
        return declaration_around(token_at(message)) == function_;
    }

    void add(const Registry::Message& message) {
        const auto line =
            std::min(static_cast<std::size_t>(std::max(message.line, 1)), line_starts_.size()) - 1;
        const std::size_t start = line_starts_[line];
        if (!faults_.had_error_at(message.file, message.line)) {
            faults_.add({message.file, message.line, message.text,
                         code_.substr(start, code_.find('\n', start) - start),
                         static_cast<std::size_t>(std::max(message.column, 1)) - 1});
        }
    }

private:
    void list_declarations(std::size_t at, std::size_t end) {
        while (at < end) {
            std::size_t last = at;
            while (last + 1 < end && !tokens_[last].is_any({"{", ";"})) {
                last = tokens_.after(last);
            }
            tokens_[at].is("namespace") && tokens_[last].is("{")
                ? list_declarations(last + 1, tokens_[last].partner)
                : declarations_.push_back({at, std::min(tokens_.after(last), end)});
            at = tokens_.after(last);
        }
    }

    [[nodiscard]] std::size_t token_at(const Registry::Message& message) const {
        const auto line =
            std::min(static_cast<std::size_t>(std::max(message.line, 1)), line_starts_.size()) - 1;
        const std::size_t offset =
            line_starts_[line] + static_cast<std::size_t>(std::max(message.column, 1)) - 1;
        return static_cast<std::size_t>(
            std::max<std::ptrdiff_t>(std::ranges::upper_bound(offsets_, offset) - offsets_.begin() - 1, 0));
    }

    [[nodiscard]] Range declaration_around(std::size_t at) const {
        const auto found = std::ranges::upper_bound(declarations_, at, {}, &Range::end);
        return found != declarations_.end() ? *found : Range();
    }

    [[nodiscard]] Range statement_around(std::size_t at) const {
        Range statement{at, at};
        while (statement.begin > 0 && !tokens_[statement.begin - 1].is_any({";", "{", "}"})) {
            --statement.begin;
        }
        while (statement.end < tokens_.size() && !tokens_[statement.end].is_any({";", "{", "}"})) {
            ++statement.end;
        }
        return statement;
    }

    [[nodiscard]] bool follows_from_another(const Registry::Message& message, Range function,
                                            Range statement) const {
        for (std::size_t at = statement.begin; at < statement.end; ++at) {
            if (tokens_[at].is(broken_word) || faults_.mistyped.contains(tokens_[at].text) ||
                (unknown_locals_.contains(tokens_[at].text) && !tokens_[at - 1].is("."))) {
                return true;
            }
        }
        // A bare name in a method may be a member of the ancestor that is missing.
        std::size_t open = function.begin;
        while (open < function.end && !tokens_[open].is("(")) {
            ++open;
        }
        const std::size_t owner = open + (tokens_[open + 1].is("const") ? 2 : 1);
        return quotes_any(message.text, faults_.incomplete) ||
               (faults_.incomplete.contains(tokens_[owner].text) && tokens_[owner + 1].is("this") &&
                message.text.starts_with("No matching symbol") &&
                message.text.find(':') == std::string::npos);
    }

    Faults& faults_;
    const std::string& code_;
    Tokens tokens_;
    std::vector<std::size_t> line_starts_;
    std::vector<std::size_t> offsets_; // of the tokens
    std::vector<Range> declarations_;
    std::set<Range> seen_;
    Range function_; // of the last error
    Words unknown_locals_;
};

// The errors by their files. Each has taken in the overloads that the notes after it list.
std::map<std::string, std::vector<Registry::Message>>
errors_among(const std::vector<Registry::Message>& messages) {
    std::map<std::string, std::vector<Registry::Message>> errors;
    Registry::Message* last = nullptr;
    std::size_t candidates = 0;
    for (const Registry::Message& message : messages) {
        if (message.level == base::Level::error) {
            last = &errors[message.file].emplace_back(message);
            candidates = 0;
        } else if (message.level == base::Level::info && last != nullptr &&
                   last->text.find("atching signatures") != std::string::npos &&
                   message.text.find('(') != std::string::npos && !message.text.starts_with("Compiling ") &&
                   ++candidates <= max_candidates) {
            last->text += (candidates == 1 ? "; there is " : ", and ") + message.text;
        }
    }
    return errors;
}

} // namespace

bool record_build_errors(Program& program, const std::vector<Registry::Message>& messages) {
    auto errors = errors_among(messages);
    bool has_dropped = false;
    for (const bool in_bodies : {false, true}) {
        for (std::size_t index = 0; index < program.code.size() && !(in_bodies && has_dropped); ++index) {
            const std::string& file = program.module.sections[index].file;
            if (!errors.contains(file)) {
                continue;
            }
            std::string edited = program.code[index];
            FileErrors found(program.faults, file, program.code[index]);
            for (const Registry::Message& message : errors[file]) {
                if (message.text.starts_with("Not all paths return")) {
                    in_bodies && !found.has_error_in_function(message) ? found.add(message) : void();
                } else if (found.is_in_body(message) == in_bodies) {
                    in_bodies ? found.add_body_error(message) : found.drop_declaration(message, edited);
                }
            }
            has_dropped |= edited != program.code[index];
            program.code[index] = std::move(edited);
        }
    }
    if (!has_dropped && program.faults.errors.empty() && !errors.empty()) {
        const Registry::Message& first = errors.begin()->second[0];
        program.faults.errors.push_back({first.file, first.line, first.text});
    }
    return has_dropped;
}

} // namespace uthunk::angelscript
