#include "angelscript/preprocessor/descriptions.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace uthunk::angelscript {
namespace {

template <class Item, class Show>
std::string joined(const std::vector<Item>& items, Show show) {
    std::string text;
    for (const Item& item : items) {
        text += (&item == items.data() ? "" : ", ") + show(item);
    }
    return text;
}

std::string show_specifier(const Specifier& specifier) {
    if (!specifier.inner.empty()) {
        return fmt::format("{} = ({})", specifier.name, joined(specifier.inner, show_specifier));
    }
    return specifier.value.empty() ? specifier.name
                                   : fmt::format("{} = \"{}\"", specifier.name, specifier.value);
}

std::string show(const Macro& macro, std::string_view name) {
    return macro.present ? fmt::format(" {}({})", name, joined(macro.specifiers, show_specifier)) : "";
}

const char* show(Access access) {
    return access == Access::owner ? "private " : access == Access::subclasses ? "protected " : "";
}

std::string show_variable(const Variable& variable) {
    return fmt::format("{}{} {}{}", show(variable.visibility.access), to_string(variable.type), variable.name,
                       show(variable.macro, "UPROPERTY"));
}

std::string show(const Function& function) {
    if (function.body.empty()) {
        return fmt::format("signature {}({})\n", to_string(function.result),
                           joined(function.params, show_variable));
    }
    return fmt::format("function {}{}{}{}{}, in {}\n", show(function.visibility.access), function.declaration,
                       function.is_accessor ? " property" : "", show(function.macro, "UFUNCTION"),
                       function.overrides.empty() ? "" : ", overrides " + function.overrides, function.body);
}

std::string show(const Type& type) {
    const bool is_class = type.category == Category::object;
    const bool is_enum = type.category == Category::enumeration;
    const char* keyword = is_class                               ? "class"
                          : is_enum                              ? "enum"
                          : type.category == Category::structure ? "struct"
                          : type.category == Category::event     ? "event"
                                                                 : "delegate";
    std::string text =
        fmt::format("{} {}{}{}, line {}\n", keyword, type.name, is_class ? " : " + type.parent : "",
                    show(type.macro, is_class  ? "UCLASS"
                                     : is_enum ? "UENUM"
                                               : "USTRUCT"),
                    type.line);
    for (const Enumerator& item : type.values) {
        text += fmt::format("  {} = {}{}\n", item.name, item.value, show(item.macro, "UMETA"));
    }
    for (const Variable& property : type.properties) {
        text += fmt::format("  property {}\n", show_variable(property));
    }
    for (const Function& function : type.functions) {
        text += "  " + show(function);
    }
    for (const std::string& initializer : type.initializers) {
        text += fmt::format("  initializer {}\n", initializer);
    }
    return text;
}

} // namespace

const Specifier* Macro::find(std::string_view name) const {
    const auto found = std::ranges::find(specifiers, name, &Specifier::name);
    return found != specifiers.end() ? &*found : nullptr;
}

std::string to_string(const TypeName& type) {
    std::string text = (type.is_const ? "const " : "") + type.name;
    if (!type.arguments.empty()) {
        text += fmt::format("<{}>",
                            joined(type.arguments, [](const TypeName& inner) { return to_string(inner); }));
    }
    if (type.reference != Reference::none) {
        text += type.reference == Reference::in ? "&in" : type.reference == Reference::out ? "&out" : "&";
    }
    return text;
}

std::string to_string(const Module& module, const Section& section) {
    std::string text;
    for (const Type& type : module.types) {
        text += type.file == section.file ? show(type) : "";
    }
    for (const Function& function : section.functions) {
        text += show(function);
    }
    for (const Function& mixin : section.mixins) {
        text += fmt::format("mixin of {}: {}", mixin.params[0].type.name, show(mixin));
    }
    for (const Asset& asset : section.assets) {
        text += fmt::format("asset {} of {}, line {}\n", asset.name, asset.type, asset.line);
    }
    for (std::size_t number = 0; number < module.names.size(); ++number) {
        text += fmt::format("name __Name_{} = \"{}\"\n", number, module.names[number]);
    }
    text += text.empty() ? "" : "\n";
    std::string_view rest = section.code;
    for (int number = 1; !rest.empty(); ++number) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        if (line.find_first_not_of(" \t") != std::string_view::npos) {
            text += fmt::format("{:4}  {}\n", number, line);
        }
        rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    }
    return text;
}

} // namespace uthunk::angelscript
