// The two rewrites of the joined text.

#include "angelscript/preprocessor/passes.hpp"
#include "base/log.hpp"

namespace uthunk::angelscript {
namespace {

void lower_loop(Tokens& tokens, std::size_t loop, std::size_t number) {
    std::size_t name = loop + 2;
    const auto type = try_type(tokens, name);
    if (!type || !tokens[name].is_word() || !tokens[name + 1].is(":")) {
        return;
    }
    const std::size_t range = name + 2;
    const std::size_t close = tokens[loop + 1].partner;
    if (range == close) {
        tokens.expected(close, "an array");
    }
    const std::size_t end = statement_end(tokens, loop);
    const std::string element = tokens.one_line(loop + 2, name + 1);
    tokens.blank(loop + 1, range);
    tokens[loop].out = fmt::format("{{ auto& __Array{} =", number);
    tokens[close].out =
        fmt::format("; __Loop __Loop{0}; __Array{0}.__Begin(__Loop{0}); while (__Loop{0}.__Next()) "
                    "{{ {1} = __Array{0}.__At(__Loop{0}.__Index);",
                    number, element);
    tokens[end - 1].out += " } }";
}

} // namespace

void lower_range_for(Section& section) {
    Tokens tokens(section.file, section.code);
    for (std::size_t at = 0, number = 0; at < tokens.size(); ++at) {
        if (tokens[at].is("for") && tokens[at + 1].is("(")) {
            lower_loop(tokens, at, number++);
        }
    }
    section.code = tokens.render();
}

void lower_assets(Project& project, Section& section) {
    Tokens tokens(section.file, section.code);
    for (std::size_t at = 0; at < tokens.size(); at = tokens.after(at)) {
        if (!tokens[at].is("asset") || !tokens[at + 2].is("of")) {
            continue;
        }
        Asset asset{tokens.name(at + 1), tokens.name(at + 3), "", tokens[at].line};
        if (const auto [first, is_new] = project.assets.emplace(asset.name, section.file); !is_new) {
            tokens.fail(at,
                        fmt::format("the asset '{}' is already declared in {}", asset.name, first->second));
        }
        const bool has_body = tokens[at + 4].is("{");
        tokens.blank(at, at + (has_body ? 4 : 5));
        if (has_body) {
            asset.initializer = "__Asset_" + asset.name;
            tokens[at].out = fmt::format("void {}({} this)", asset.initializer, asset.type);
        }
        section.assets.push_back(std::move(asset));
    }
    section.code = tokens.render();
}

} // namespace uthunk::angelscript
