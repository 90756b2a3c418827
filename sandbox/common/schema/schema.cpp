#include "common/schema/schema.hpp"

#include <algorithm>
#include <cstdio>

namespace sandbox {

std::string_view Entry::name() const {
    return std::string_view(path).substr(outer.path.empty() ? 0 : outer.path.size() + 1);
}

bool Entry::is_struct() const {
    return type == EntryType::Class || type == EntryType::ScriptStruct || type == EntryType::Function;
}

bool Entry::derives_from(std::string_view ancestor_path) const {
    for (const Entry* entry = this; entry != nullptr; entry = entry->super.entry) {
        if (entry->path == ancestor_path) {
            return true;
        }
    }
    return false;
}

void reject(const Entry& entry, const std::string& problem) {
    throw SchemaError(entry.path + ": " + problem);
}

void reject(const Entry& entry, const PropertySpec& property, const std::string& problem) {
    reject(entry, "property " + property.name + ": " + problem);
}

void warn_about(Schema& schema, const Entry& entry, const std::string& problem) {
    schema.warnings.push_back(entry.path + ": " + problem);
}

// Compiled code cannot do without such a function, or with other parameters.
static void give_up_body(Entry& entry, const std::string& problem) {
    if (entry.type == EntryType::Function) {
        if (entry.pinned || entry.essential) {
            reject(entry, problem);
        }
        entry.code = nullptr;
    }
}

void leave_out(Schema& schema, Entry& entry, const std::string& problem) {
    give_up_body(entry, problem);
    entry.left_out = true;
    entry.properties.clear();
    warn_about(schema, entry, problem + ", so it is left out");
}

void make_opaque(Schema& schema, Entry& owner, PropertySpec& property, const std::string& problem) {
    const std::string message = "property " + property.name + ": " + problem;
    give_up_body(owner, message);
    warn_about(schema, owner, message + ", so it is plain bytes");
    property.kind = Kind::Opaque;
    property.opaque_type = "UnknownProperty";
    property.target = property.meta_class = {};
    property.inner.clear();
}

void print_warnings(const Schema& schema) {
    constexpr std::size_t most = 50;
    for (std::size_t i = 0; i < std::min(most, schema.warnings.size()); ++i) {
        std::string line = schema.warnings[i];
        std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, '?');
        std::fprintf(stderr, "warning: %s\n", line.c_str());
    }
    if (schema.warnings.size() > most) {
        std::fprintf(stderr, "warning: and %d more like these\n",
                     static_cast<int>(schema.warnings.size() - most));
    }
}

Kind kind_named(std::string_view name) {
    for (std::size_t i = 0; i < kind_count; ++i) {
        if (name == kind_table[i].name) {
            return static_cast<Kind>(i);
        }
    }
    return Kind::Opaque;
}

const char* type_name(EntryType type) {
    constexpr const char* names[] = {"Package", "Class", "ScriptStruct", "Function", "Enum", "Object"};
    return names[static_cast<std::size_t>(type)];
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return result;
}

} // namespace sandbox
