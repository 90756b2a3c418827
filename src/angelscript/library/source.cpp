#include "angelscript/library/source.hpp"

#include "angelscript/engine_names.hpp"
#include "angelscript/preprocessor/tokens.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

struct LibraryEntry {
    std::string scope = {};
    std::string name = {};
    std::string text = {};
    bool is_type = false;
    std::string stem = {}; // of an operator or a constructor: "Color" for one of FLinearColor
    Words words = {};
    std::vector<std::string> types = {}; // those that it names
};

bool looks_like_type(std::string_view word) {
    return word.size() > 3 && std::string_view("AEFU").find(word[0]) != std::string_view::npos &&
           std::isupper(static_cast<unsigned char>(word[1])) != 0 &&
           word.find('_') == std::string_view::npos &&
           std::ranges::any_of(word, [](char letter) { return letter >= 'a'; });
}

LibraryEntry read_entry(const Tokens& tokens, std::size_t begin, std::size_t end, std::string scope) {
    LibraryEntry entry{std::move(scope)};
    std::size_t name = begin;
    while (!tokens[name + 1].is_any({"(", "=", ":", "{"}) || tokens[name].is("UCLASS")) {
        name = tokens.after(name + (tokens[name].is("UCLASS") ? 1 : 0));
    }
    entry.name = tokens[name].text;
    entry.is_type = tokens[name - 1].is_any({"class", "struct"}) || tokens[begin].is("delegate");
    const bool is_mixin = tokens[begin].is("mixin");
    if (is_mixin && (entry.name.starts_with("op") || entry.name.starts_with("__Con"))) {
        const std::string_view owner = tokens[name + 2].text;
        entry.stem =
            owner.substr(owner.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", owner.find_last_not_of("2D")));
    }
    for (std::size_t at = begin; at < end; ++at) {
        const Token& token = tokens[at];
        if (token.kind == TokenKind::name_literal) { // of a function that C++ is to call
            entry.words.emplace(token.text.substr(2, token.text.size() - 3));
        } else if (token.is_word() && at != name) {
            entry.words.emplace(token.text);
            if (looks_like_type(token.text) && !tokens[at - 1].is_any({".", "::"}) && !token.is("EKeys")) {
                entry.types.emplace_back(token.text);
            }
        }
    }
    // Without that namespace a mixin would also be a global function.
    const std::string_view wrapper = is_mixin ? std::string_view("__Library") : entry.scope;
    const std::string text = tokens.one_line(begin, end);
    entry.text = wrapper.empty() ? text : fmt::format("namespace {} {{ {} }}", wrapper, text);
    return entry;
}

void read_entries(const Tokens& tokens, std::size_t at, std::size_t end, const std::string& scope,
                  std::vector<LibraryEntry>& entries) {
    while (at < end) {
        std::size_t last = at;
        while (!tokens[last].is_any({"{", ";"})) {
            last = tokens.after(last);
        }
        if (tokens[at].is("namespace")) {
            read_entries(tokens, last + 1, tokens[last].partner, tokens.name(at + 1), entries);
        } else {
            entries.push_back(read_entry(tokens, at, tokens.after(last), scope));
        }
        at = tokens.after(last);
    }
}

const std::vector<LibraryEntry>& library_entries() {
    static const std::vector<LibraryEntry> entries = [] {
        std::vector<LibraryEntry> found;
        for (const auto& [name, text] : embedded_files()) {
            if (name.ends_with(".as")) {
                const Tokens tokens(name, text);
                read_entries(tokens, 0, tokens.size(), "", found);
            }
        }
        return found;
    }();
    return entries;
}

// Those in strings count, because of format literals. One too many only costs time.
Words words_of(const std::vector<SourceFile>& sources) {
    Words words;
    for (const SourceFile& source : sources) {
        for_each_piece(std::string_view(source.text).substr(0, max_file_size), [&](std::string_view piece) {
            if (piece == "FMath" || !words.contains(piece)) {
                words.emplace(piece == "FMath" ? "Math" : piece);
            }
        });
    }
    return words;
}

bool is_wanted(const LibraryEntry& entry, const Words& words, std::string_view all_words) {
    if (!entry.stem.empty()) {
        return all_words.find(entry.stem) != std::string_view::npos;
    }
    const bool is_accessor = entry.words.contains("property");
    return (entry.scope.empty() || words.contains(entry.scope)) &&
           (words.contains(entry.name) || (is_accessor && words.contains(entry.name.substr(3))));
}

// Empty if it can be compiled, as far as its types tell.
std::string missing_type(const LibraryEntry& entry, EngineTypes& engine) {
    for (const std::string& type : entry.types) {
        if (type != "FString" && type != "FName" && type != "FText" && engine.find(type) == nullptr &&
            std::ranges::count(library_entries(), type, &LibraryEntry::name) == 0) {
            return "this game has no " + type;
        }
    }
    return "";
}

} // namespace

LibrarySource::LibrarySource(const std::vector<SourceFile>& sources, EngineTypes& engine,
                             const Unavailable& unavailable) {
    const std::vector<LibraryEntry>& entries = library_entries();
    Words words = words_of(sources);
    std::vector<bool> is_settled(entries.size());
    for (std::size_t known = 0; std::exchange(known, words.size()) != words.size();) {
        std::string all_words;
        for (const std::string& word : words) {
            all_words.append(word).append(" ");
        }
        for (std::size_t number = 0; number < entries.size(); ++number) {
            const LibraryEntry& entry = entries[number];
            if (is_settled[number] || !is_wanted(entry, words, all_words)) {
                continue;
            }
            is_settled[number] = true;
            const auto failed = unavailable.find(number);
            if (std::string reason =
                    failed != unavailable.end() ? failed->second : missing_type(entry, engine);
                !reason.empty()) {
                absences_.emplace_back(entry.name, std::move(reason));
            } else if (!entry.is_type || engine.find(entry.name) == nullptr) {
                by_line_.emplace(static_cast<int>(by_line_.size()) + 1, number);
                file_.text += entry.text + '\n';
                declared_.insert(entry.scope + "::" + entry.name);
                words.insert(entry.words.begin(), entry.words.end());
            }
        }
    }
}

bool LibrarySource::declares(std::string_view scope, std::string_view name) const {
    return declared_.contains(fmt::format("{}::{}", scope, name));
}

std::size_t LibrarySource::declaration_at(int line) const {
    const auto found = by_line_.find(line);
    return found != by_line_.end() ? found->second : SIZE_MAX;
}

} // namespace uthunk::angelscript
