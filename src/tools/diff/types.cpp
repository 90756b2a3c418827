#include "tools/diff/types.hpp"

#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "base/text_file.hpp"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <array>
#include <zlib.h>

namespace uthunk::diff {
namespace {

using Json = rapidjson::Value;

constexpr std::size_t max_dump_size = std::size_t{1} << 30;
constexpr int max_nesting = 16;

std::string read_unpacked(const std::filesystem::path& file, const std::string& name) {
#ifdef _WIN32
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> stream(gzopen_w(file.c_str(), "rb"), gzclose);
#else
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> stream(gzopen(file.c_str(), "rb"), gzclose);
#endif
    std::string bytes;
    std::array<char, 1 << 16> piece{};
    for (int count = 0; stream && (count = gzread(stream.get(), piece.data(), piece.size())) > 0;) {
        if (bytes.append(piece.data(), static_cast<std::size_t>(count)).size() > max_dump_size) {
            fail("{}: the text is longer than 1 GiB", name);
        }
    }
    int status = Z_ERRNO;
    stream ? void(gzerror(stream.get(), &status)) : void();
    if (status != Z_OK) {
        fail("{}: {}", name,
             status == Z_ERRNO ? std::strerror(errno) : "the gzip data is truncated or corrupt");
    }
    return bytes;
}

const Json& member(const Json& record, const char* key) {
    static const Json null;
    const auto found = record.IsObject() ? record.FindMember(key) : Json::ConstMemberIterator();
    return record.IsObject() && found != record.MemberEnd() ? found->value : null;
}

std::string_view text_of(const Json& value) {
    return value.IsString() ? std::string_view(value.GetString(), value.GetStringLength()) : "";
}

std::string_view text_of(const Json& record, const char* key) {
    return text_of(member(record, key));
}

std::int64_t number_of(const Json& value) {
    return value.IsInt64()    ? value.GetInt64()
           : value.IsUint64() ? static_cast<std::int64_t>(value.GetUint64())
                              : 0;
}

Json::ConstArray list_of(const Json& record, const char* key) {
    static const Json empty(rapidjson::kArrayType);
    return (member(record, key).IsArray() ? member(record, key) : empty).GetArray();
}

bool has_flag(const Json& record, const char* key, std::string_view flag) {
    return (' ' + std::string(text_of(record, key)) + ' ').find(fmt::format(" {} ", flag)) !=
           std::string::npos;
}

// Types are named without their packages, so that one that moves changes nothing else.
std::string type_text(const Json& property, int depth = 0) {
    std::string kind(text_of(property, member(property, "opaque_type").IsString() ? "opaque_type" : "type"));
    kind.resize(kind.ends_with("Property") ? kind.size() - std::size("Property") + 1 : kind.size());
    const auto target = [&](const char* key) { return short_name(text_of(property, key)); };
    if (kind == "Struct" || kind == "Object") {
        return kind == "Struct" ? target("struct") : target("property_class") + '*';
    }
    if (!target("enum").empty()) {
        return target("enum");
    }
    std::string arguments = target(kind.ends_with("Class") ? "meta_class"
                                   : kind == "Interface"   ? "interface_class"
                                                           : "property_class");
    for (const char* key : {"inner", "key_prop", "value_prop", "container"}) {
        if (member(property, key).IsObject() && depth < max_nesting) {
            arguments += (arguments.empty() ? "" : ", ") + type_text(member(property, key), depth + 1);
        }
    }
    return arguments.empty() ? kind : fmt::format("{}<{}>", kind, arguments);
}

std::string variable_text(const Json& property) {
    const std::int64_t count = number_of(member(property, "array_dim"));
    return fmt::format("{} {}{}", type_text(property), text_of(property, "name"),
                       count > 1 ? fmt::format("[{}]", count) : "");
}

std::string parameter_text(const Json& property) {
    const auto has = [&](std::string_view flag) { return has_flag(property, "flags", flag); };
    const char* direction = !has("CPF_OutParm") || has("CPF_ConstParm") ? ""
                            : has("CPF_ReferenceParm")                  ? "in-out "
                                                                        : "out ";
    return fmt::format("{}{}{}", has_flag(property, "ue3_flags", "CPF_OptionalParm") ? "optional " : "",
                       direction, variable_text(property));
}

std::string function_text(const Json& function, std::string_view name) {
    constexpr std::pair<const char*, const char*> words[] = {
        {"FUNC_Static", "static "},    {"FUNC_Native", "native "},    {"FUNC_Exec", "exec "},
        {"FUNC_NetServer", "server "}, {"FUNC_NetClient", "client "}, {"FUNC_NetMulticast", "multicast "}};
    std::string prefix;
    for (const auto& [flag, word] : words) {
        prefix += has_flag(function, "function_flags", flag) ? word : "";
    }
    std::string result = "void";
    std::string parameters;
    for (const Json& property : list_of(function, "properties")) {
        if (has_flag(property, "flags", "CPF_Parm") && has_flag(property, "flags", "CPF_ReturnParm")) {
            result = type_text(property);
        } else if (has_flag(property, "flags", "CPF_Parm")) {
            parameters += (parameters.empty() ? "" : ", ") + parameter_text(property);
        }
    }
    return fmt::format("{}{} {}({})", prefix, result, name, parameters);
}

void add_part(Type& type, Part part) {
    std::string key = base::lower_case(fmt::format("{} {}", part.noun, part.name));
    type.parts.emplace(std::move(key), std::move(part));
}

void add_entries(Type& type, const Json& enumeration) {
    for (const Json& pair : list_of(enumeration, "names")) {
        std::string_view name = pair.IsArray() && pair.Size() == 2 ? text_of(pair[0]) : "";
        name.remove_prefix(name.find("::") != std::string_view::npos ? name.find("::") + 2 : 0);
        // The engine's own last entry changes whenever another is added.
        if (!name.empty() && !name.ends_with("_MAX")) {
            add_part(type,
                     {"entry", std::string(name), fmt::format("{} = {}", name, number_of(pair[1])), ""});
        }
    }
}

void add_entry(Types& types, std::string_view path, const Json& entry) {
    const std::string_view kind = text_of(entry, "type");
    if (kind == "Function") {
        std::string_view outer = text_of(entry, "outer");
        outer =
            !outer.empty() && outer.size() < path.size() ? outer : path.substr(0, path.find_last_of(":."));
        const std::string_view name = path.substr(std::min(outer.size() + 1, path.size()));
        Type& owner = types[base::lower_case(std::string(outer))];
        owner.path = outer;
        add_part(owner, {"function", std::string(name), function_text(entry, name), ""});
    } else if ((kind == "Class" || kind == "ScriptStruct" || kind == "Enum") &&
               !short_name(path).starts_with("Default__")) {
        Type& type = types[base::lower_case(std::string(path))];
        type.noun = kind == "Class" ? "class" : kind == "Enum" ? "enum" : "struct";
        type.path = path;
        type.parent = text_of(entry, "super_struct");
        add_entries(type, entry);
        for (const Json& property : list_of(entry, "properties")) {
            const std::int64_t mask = number_of(member(property, "field_mask"));
            const std::int64_t offset = number_of(member(property, "offset")) & INT32_MAX;
            add_part(type,
                     {"member", std::string(text_of(property, "name")), variable_text(property),
                      fmt::format("{:#x}{}", offset + (number_of(member(property, "byte_offset")) & 0xFF),
                                  mask != 0 && mask != 0xFF ? fmt::format(" & {:#x}", mask) : "")});
        }
    }
}

} // namespace

std::string short_name(std::string_view path) {
    return std::string(path.substr(path.find_last_of(":.") + 1));
}

Types read_types(const std::filesystem::path& file) {
    const std::u8string wide_name = file.u8string();
    const std::string name(wide_name.begin(), wide_name.end());
    std::string text = base::decode_text(read_unpacked(file, name), name).text;
    if (text.starts_with("\xC4\x30")) {
        fail("{}: a .usmap has no functions, so compare two .jmap dumps", name);
    }
    rapidjson::Document document;
    // Iterative parsing keeps deep nesting off the machine stack.
    if (document.ParseInsitu<rapidjson::kParseIterativeFlag>(text.data()).HasParseError()) {
        fail("{}: invalid JSON at byte {}: {}", name, document.GetErrorOffset(),
             rapidjson::GetParseError_En(document.GetParseError()));
    }
    const Json& objects = member(document, "objects");
    if (!objects.IsObject()) {
        fail("{}: it has no \"objects\", so it is no jmap dump", name);
    }
    Types types;
    for (auto entry = objects.MemberBegin(); entry != objects.MemberEnd(); ++entry) {
        add_entry(types, text_of(entry->name), entry->value);
    }
    return types;
}

} // namespace uthunk::diff
