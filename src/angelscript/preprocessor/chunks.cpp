// From a file's text to its chunks, and to the names and parents of the types that they declare.

#include "angelscript/preprocessor/passes.hpp"
#include "base/log.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

namespace uthunk::angelscript {
namespace {

std::string normalized(const SourceFile& source) {
    const std::string_view bytes = source.text;
    if (bytes.size() > max_file_size) {
        fail_at(source.name, 1,
                fmt::format("the file is larger than the limit of {} MB", max_file_size >> 20));
    }
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        if (bytes.substr(at, 2) != "\r\n") {
            text += bytes[at] == '\r' ? '\n' : bytes[at];
        }
    }
    return text.ends_with('\n') ? text : text + '\n';
}

bool condition_holds(const Tokens& words, const Settings& settings) {
    const bool negated = words[1].is("!");
    const std::size_t at = negated ? 2 : 1;
    const auto flag = settings.flags.find(words.name(at));
    if (flag == settings.flags.end()) {
        words.fail(at, fmt::format("unknown condition '{}'", words[at].text));
    }
    if (at + 1 != words.size()) {
        words.expected(at + 1, "the end of the line");
    }
    return flag->second != negated;
}

struct Conditional {
    std::size_t opened;
    bool active = false;
    bool settled = false; // no later branch can be taken
    bool had_else = false;
    bool for_editor = false; // this branch or one around it
};

void apply_directive(const Tokens& tokens, std::size_t at, std::vector<Conditional>& open,
                     const Settings& settings) {
    const Tokens words(tokens.file(), tokens[at].text.substr(1), tokens[at].line);
    const Token& word = words[0];
    if (!word.is_any({"if", "elif", "else", "endif"})) {
        tokens.fail(at, fmt::format("unknown directive '#{:.40}'", word.text));
    }
    if (word.is("if")) {
        if (open.size() == max_nesting) {
            tokens.fail(at, fmt::format("#if is nested deeper than the limit of {}", max_nesting));
        }
        open.push_back({.opened = at, .settled = !open.empty() && !open.back().active});
    } else if (open.empty() || (open.back().had_else && !word.is("endif"))) {
        tokens.fail(at, fmt::format("this #{} has no #if", word.text));
    }
    if (word.is_any({"else", "endif"}) && words.size() > 1) {
        words.expected(1, "the end of the line");
    }
    if (word.is("endif")) {
        open.pop_back();
        return;
    }
    Conditional& block = open.back();
    block.had_else = word.is("else");
    block.active = (block.had_else || condition_holds(words, settings)) && !block.settled;
    block.settled |= block.active;
    block.for_editor =
        words[1].is_any({"EDITOR", "EDITORONLY_DATA"}) || (open.size() > 1 && open.end()[-2].for_editor);
}

ChunkKind kind_at(const Tokens& tokens, std::size_t at) {
    const Token& token = tokens[at];
    if (token.is_any({"UCLASS", "class"})) {
        return ChunkKind::class_type;
    }
    if (token.is_any({"USTRUCT", "struct"})) {
        return ChunkKind::struct_type;
    }
    if (token.is_any({"UENUM", "enum"})) {
        return ChunkKind::enum_type;
    }
    const bool starts = at == 0 || tokens[at - 1].is_any({";", "{", "}"});
    return starts && token.is_any({"delegate", "event"}) ? ChunkKind::delegate_type : ChunkKind::global;
}

std::size_t type_end(const Tokens& tokens, std::size_t at) {
    while (at < tokens.size() && !tokens[at].is_any({"{", ";", "}"})) {
        at = tokens.after(at);
    }
    if (tokens[at].is("}")) { // a namespace's
        return at;
    }
    const std::size_t end = std::min(tokens.after(at), tokens.size());
    return tokens[end].is(";") ? end + 1 : end;
}

// Whole numbers and earlier values, joined by `<<` and `|`.
class EnumReader {
public:
    EnumReader(const Tokens& tokens, std::size_t open) : tokens_(tokens), at_(open + 1) {}

    std::vector<Enumerator> read() {
        std::vector<Enumerator> values;
        for (std::int64_t next = 0; !tokens_[at_].is("}"); next = values.back().value + 1) {
            const std::size_t name = at_++;
            Enumerator item{tokens_.name(name), next};
            if (accept("=")) {
                for (item.value = shifted(); accept("|");) {
                    item.value |= shifted();
                }
            }
            item.macro = read_macro(tokens_, at_, "UMETA");
            if (!earlier_.emplace(item.name, checked(item.value)).second) {
                tokens_.fail(name, fmt::format("'{}' is declared twice", item.name));
            }
            if (!accept(",") && !tokens_[at_].is("}")) {
                tokens_.expected(at_, "',' or '}'");
            }
            values.push_back(std::move(item));
        }
        return values;
    }

private:
    bool accept(std::string_view text) {
        const bool found = tokens_[at_].is(text);
        at_ += found ? 1U : 0U;
        return found;
    }

    [[nodiscard]] std::int64_t checked(std::int64_t value) const {
        if (value < std::numeric_limits<std::int32_t>::min() ||
            value > std::numeric_limits<std::int32_t>::max()) {
            tokens_.fail(at_ - 1, "an enum's values must fit an int");
        }
        return value;
    }

    std::int64_t term() {
        const std::int64_t sign = accept("-") ? -1 : 1;
        std::string_view text = tokens_[at_++].text;
        if (const auto known = earlier_.find(text); known != earlier_.end()) {
            return checked(sign * known->second);
        }
        const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
        text.remove_prefix(is_hex ? 2 : 0);
        std::uint32_t value = 0;
        const auto [end, error] =
            std::from_chars(text.data(), text.data() + text.size(), value, is_hex ? 16 : 10);
        if (error != std::errc() || end != text.data() + text.size()) {
            tokens_.expected(at_ - 1, "a whole number that fits an int, or an earlier value");
        }
        return checked(sign * value);
    }

    std::int64_t shifted() {
        const std::int64_t value = term();
        const std::int64_t bits = accept("<<") ? term() : 0;
        if (bits < 0 || bits > 31) {
            tokens_.fail(at_ - 1, "a shift must be by 0 to 31 bits");
        }
        return checked(value * (std::int64_t{1} << bits));
    }

    const Tokens& tokens_;
    std::size_t at_;
    std::map<std::string, std::int64_t, std::less<>> earlier_;
};

void detect_delegate(const Tokens& tokens, Type& type) {
    type.category = tokens[0].is("event") ? Category::event : Category::delegate;
    std::size_t at = 1;
    if (!try_type(tokens, at)) {
        tokens.expected(at, "a type");
    }
    type.name = tokens.name(at);
    type.line = tokens[at].line;
}

void detect_braced(Tokens& tokens, ChunkKind kind, Type& type, Faults& faults) {
    const bool is_class = kind == ChunkKind::class_type;
    const bool is_enum = kind == ChunkKind::enum_type;
    std::size_t at = 0;
    type.category = is_class ? Category::object : is_enum ? Category::enumeration : Category::structure;
    if (!faults.attempt(tokens.file(), tokens[0].line, [&] {
            type.macro = read_macro(tokens, at, is_class ? "UCLASS" : is_enum ? "UENUM" : "USTRUCT");
        })) {
        at = tokens[1].is("(") ? tokens.after(1) : 1;
    }
    tokens.blank(0, at);
    tokens.expect(at++, is_class ? "class" : is_enum ? "enum" : "struct");
    at += is_enum && tokens[at].is("class") ? 1U : 0U;
    type.line = tokens[at].line;
    type.name = tokens.name(at++);
    type.parent = is_class ? "UObject" : "";
    if (is_class && tokens[at].is(":")) {
        while (tokens[at + 2].is("::")) {
            at += 2;
        }
        type.parent = tokens.name(at + 1);
        at += 2;
        if (tokens[at].is(",")) {
            tokens.fail(at, "a class has one parent, and interfaces are not supported");
        }
    }
    tokens.expect(at, "{");
    if (is_enum) {
        type.values = EnumReader(tokens, at).read();
        tokens.blank(0, tokens.size());
    }
}

// The token after `namespace A::B`.
std::size_t namespace_brace(const Tokens& tokens, std::size_t keyword) {
    std::size_t at = keyword + 2;
    while (tokens[at].is("::")) {
        at += 2;
    }
    return at;
}

void detect_type(Project& project, const File& file, Chunk& chunk, Type& type) {
    Tokens tokens = file.tokens_of(chunk);
    chunk.kind == ChunkKind::delegate_type ? detect_delegate(tokens, type)
                                           : detect_braced(tokens, chunk.kind, type, project.faults);
    if (const auto other = project.types.find(type.name); other != project.types.end()) {
        const Type& first = other->second.description;
        fail_at(type.file, type.line,
                fmt::format("'{}' is already declared at {}:{}", type.name, first.file, first.line));
    }
    if (project.category(lowered_word(type.name)) != Category::unknown) {
        fail_at(type.file, type.line, fmt::format("the engine already has a type '{}'", type.name));
    }
    chunk.type = type.name;
    chunk.text = tokens.render();
    project.has_scoped_types |= !type.scope.empty();
    project.types.emplace(chunk.type, ScriptType{type, {type.category, type.parent}, project.types.size()});
}

void check_parent(const Project& project, ScriptType& script) {
    const Type& type = script.description;
    if (const Category parent = project.category(type.parent); parent != Category::object) {
        fail("the parent of '{}', '{}', is {}{}", type.name, type.parent,
             parent == Category::unknown ? "unknown" : "not a class", hint_for_type(type.parent));
    }
    for (auto up = project.types.find(type.parent); up != project.types.end();
         up = project.types.find(up->second.known.parent)) {
        if (up->first == type.name) {
            fail("'{}' derives from itself", type.name);
        }
        if (++script.ancestors > max_nesting) {
            fail("'{}' has more ancestors than the limit of {}, or they form a circle", type.name,
                 max_nesting);
        }
    }
}

} // namespace

std::string apply_conditions(File& file, const SourceFile& source, const Settings& settings) {
    const std::string text = normalized(source);
    Tokens tokens(source.name, text, 1, Tokens::Brackets::ignored);
    std::vector<Conditional> open;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const bool is_directive = tokens[at].kind == TokenKind::directive;
        if (is_directive) {
            apply_directive(tokens, at, open, settings);
        }
        if (is_directive || (!open.empty() && !open.back().active)) {
            tokens.blank(at, at + 1);
        } else if (!open.empty() && open.back().for_editor) {
            file.editor_lines.insert(tokens[at].line);
        }
    }
    if (!open.empty()) {
        tokens.fail(open.back().opened, "this #if has no #endif");
    }
    return tokens.render();
}

void parse_into_chunks(File& file, std::string_view text) {
    const Tokens tokens(file.section.file, text);
    int line = 1;
    std::size_t begin = 0;
    std::vector<std::size_t> open; // the keywords of the namespaces around `at`
    std::string reopening;         // for the chunk after a type, before which they were closed
    const auto cut = [&](ChunkKind kind, std::size_t end, const std::string& scope) {
        std::string part = tokens.render(begin, end);
        if (kind == ChunkKind::global) {
            part = std::exchange(reopening, "") + part + std::string(open.size(), '}');
        }
        if (!part.empty()) {
            const int lines = static_cast<int>(std::ranges::count(part, '\n'));
            file.chunks.push_back({kind, std::move(part), line, "", scope});
            line += lines;
        }
        begin = end;
    };
    for (std::size_t at = 0; at < tokens.size();) {
        if (const ChunkKind kind = kind_at(tokens, at); kind != ChunkKind::global) {
            cut(ChunkKind::global, at, "");
            std::string scope;
            for (const std::size_t keyword : open) {
                scope += tokens.one_line(keyword + 1, namespace_brace(tokens, keyword)) + "::";
                reopening += " " + tokens.one_line(keyword, namespace_brace(tokens, keyword) + 1);
            }
            at = type_end(tokens, at);
            cut(kind, at, scope);
        } else if (tokens[at].is("namespace") && tokens[namespace_brace(tokens, at)].is("{")) {
            at = namespace_brace(tokens, open.emplace_back(at)) + 1;
        } else {
            if (tokens[at].is("}")) {
                open.pop_back();
            }
            at = tokens.after(at);
        }
    }
    cut(ChunkKind::global, tokens.size() + 1, "");
}

void detect_types(Project& project, File& file) {
    for (Chunk& chunk : file.chunks) {
        if (chunk.kind == ChunkKind::global) {
            continue;
        }
        Type type{.name = "", .file = file.section.file, .scope = chunk.scope};
        if (!project.faults.attempt(type.file, chunk.line,
                                    [&] { detect_type(project, file, chunk, type); })) {
            if (project.category(type.name) == Category::unknown) {
                project.faults.broken.insert(type.name);
            }
            project.faults.incomplete.insert(type.name);
            chunk = {ChunkKind::global,
                     std::string(static_cast<std::size_t>(std::ranges::count(chunk.text, '\n')), '\n'),
                     chunk.line};
        }
    }
}

void unqualify_types(const Project& project, Tokens& tokens) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at].is("TObjectPtr") && tokens[at + 1].is("<") && tokens[at + 3].is(">")) {
            tokens[at].out = tokens[at + 1].out = "";
            tokens[at + 3].out = " ";
        }
        const auto type = tokens[at - 1].is("::") ? project.types.find(tokens[at].text) : project.types.end();
        std::size_t first = at;
        while (type != project.types.end() && tokens[first - 1].is("::") && tokens[first - 2].is_word() &&
               type->second.description.scope.ends_with(tokens.one_line(first - 2, at))) {
            first -= 2;
        }
        if (first != at) {
            tokens.blank(first + 1, at);
            tokens[first].out.clear();
        }
    }
}

void unqualify_types(Project& project, File& file) {
    for (Chunk& chunk : file.chunks) {
        if (!project.has_scoped_types && chunk.text.find("TObjectPtr") == std::string::npos) {
            continue;
        }
        Tokens tokens = file.tokens_of(chunk);
        unqualify_types(project, tokens);
        chunk.text = tokens.render();
    }
}

void analyze_classes(Project& project, File& file) {
    for (const Chunk& chunk : file.chunks) {
        if (chunk.kind != ChunkKind::class_type) {
            continue;
        }
        ScriptType& script = project.types.at(chunk.type);
        Type& type = script.description;
        if (!project.faults.attempt(type.file, type.line, [&] { check_parent(project, script); })) {
            const bool is_actor = type.name[0] == 'A' && project.category("AActor") == Category::object;
            type.parent = script.known.parent = is_actor ? "AActor" : "UObject";
            script.ancestors = 0;
            project.faults.incomplete.insert(type.name);
        }
        file.generated += fmt::format(
            "namespace {0} {{ UClass StaticClass() {{ return __StaticType_{0}; }} }}\n", type.name);
    }
}

} // namespace uthunk::angelscript
