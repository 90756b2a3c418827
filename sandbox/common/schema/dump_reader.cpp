// JSON to schema. Checks types and ranges here; whether entries agree with each other is checked later.
#include "common/schema/dump.hpp"
#include "common/schema/dump_file.hpp"
#include "common/schema/flag_names.hpp"
#include "common/schema/ue3_flags.hpp"

#include <algorithm>
#include <bit>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

namespace sandbox {
namespace {

using Json = rapidjson::Value;

constexpr int max_property_nesting = 16;
constexpr std::size_t max_name_length = 1023;

std::string_view text_of(const Json& value) {
    return {value.GetString(), value.GetStringLength()};
}

// A JSON object, and enough about its place to name it in an error. A null member counts as absent.
class Record {
public:
    Record(const Json& value, std::string_view label, const Record* parent = nullptr)
        : value_(value), label_(label), parent_(parent) {
        if (!value.IsObject()) {
            fail("it must be a JSON object");
        }
    }

    void relabel(std::string_view label) { label_ = label; }

    [[noreturn]] void fail(const std::string& problem) const {
        const std::string message = std::string(label_) + ": " + problem;
        if (parent_ != nullptr) {
            parent_->fail("property " + message);
        }
        throw SchemaError(message);
    }

    [[nodiscard]] const Json* find(std::string_view key) const {
        for (auto member = value_.MemberBegin(); member != value_.MemberEnd(); ++member) {
            if (text_of(member->name) == key) {
                return member->value.IsNull() ? nullptr : &member->value;
            }
        }
        return nullptr;
    }

    [[nodiscard]] const Json& require(std::string_view key) const {
        const Json* value = find(key);
        if (value == nullptr) {
            fail_key(key, "is missing");
        }
        return *value;
    }

    [[nodiscard]] std::string_view text(std::string_view key) const {
        const Json& value = require(key);
        if (!value.IsString()) {
            fail_key(key, "must be a string");
        }
        return text_of(value);
    }

    [[nodiscard]] std::string_view optional_text(std::string_view key) const {
        return find(key) != nullptr ? text(key) : std::string_view();
    }

    [[nodiscard]] int integer(std::string_view key, int low, int high) const {
        const Json& value = require(key);
        if (!value.IsInt() || value.GetInt() < low || value.GetInt() > high) {
            fail_key(key, "must be an integer from " + std::to_string(low) + " to " + std::to_string(high));
        }
        return value.GetInt();
    }

    [[nodiscard]] std::uint8_t byte(std::string_view key, int low) const {
        return static_cast<std::uint8_t>(integer(key, low, 0xFF));
    }

    [[nodiscard]] std::uint64_t flags(std::string_view key) const { return parse_flags(optional_text(key)); }

    [[nodiscard]] Json::ConstArray list(std::string_view key) const {
        static const Json empty(rapidjson::kArrayType);
        const Json* value = find(key);
        if (value != nullptr && !value->IsArray()) {
            fail_key(key, "must be an array");
        }
        return (value != nullptr ? *value : empty).GetArray();
    }

    [[nodiscard]] std::string_view checked_name(std::string_view name) const {
        if (name.empty() || name.size() > max_name_length) {
            fail("a name must have 1 to 1023 characters");
        }
        return name;
    }

private:
    [[noreturn]] void fail_key(std::string_view key, const std::string& problem) const {
        fail('"' + std::string(key) + "\" " + problem);
    }

    const Json& value_;
    std::string_view label_;
    const Record* parent_;
};

Kind kind_of_type(std::string_view type) {
    constexpr std::string_view suffix = "Property";
    if (!type.ends_with(suffix)) {
        return Kind::Opaque;
    }
    type.remove_suffix(suffix.size());
    if (type == "FUtf8Str" || type == "FAnsiStr") {
        type.remove_prefix(1);
    }
    return type == "ObjectPtr" ? Kind::Object : type == "ClassPtr" ? Kind::Class : kind_named(type);
}

// The raw word if the dump has it, or else those of the later engines' flags that UE3 has in the same place.
std::uint64_t ue3_flags(const Record& record, std::string_view later_key, std::uint64_t shared) {
    return record.find("ue3_flag_bits") != nullptr ? record.flags("ue3_flag_bits")
                                                   : record.flags(later_key) & shared;
}

void read_ue3_kind(const Record& record, PropertySpec& property) {
    const std::string_view type = record.text("type");
    if (type == "ComponentProperty") {
        property.kind = Kind::Object;
        property.opaque_type = type;
    } else if (type == "QWordProperty") {
        property.kind = Kind::UInt64;
    } else if (!ue3::has_kind(property.kind)) {
        property.kind = Kind::Opaque;
    }
    if (record.find("ue3_type") != nullptr) {
        property.opaque_type = record.checked_name(record.text("ue3_type"));
    }
}

std::uint32_t read_ue3_bit_mask(const Record& record) {
    const Json* mask = record.find("ue3_bit_mask");
    if (mask == nullptr) {
        return std::uint32_t{record.byte("byte_mask", 1)} << (8 * record.integer("byte_offset", 0, 3));
    }
    if (!mask->IsUint() || !std::has_single_bit(mask->GetUint())) {
        record.fail("\"ue3_bit_mask\" must be one bit of a 32-bit word");
    }
    return mask->GetUint();
}

// A pak's property is of the kind alone, until it is laid out.
enum class Source { ue3_dump, dump, pak };

void read_place(const Record& record, PropertySpec& property, int depth, Source source) {
    if (source != Source::pak) {
        property.offset = record.integer("offset", 0, max_type_size);
        // A UE3 struct may be empty, if all its members are C++'s own.
        const bool may_be_empty = property.kind == Kind::Struct && source == Source::ue3_dump;
        property.size = record.integer("size", may_be_empty ? 0 : 1, max_type_size);
    }
    if (depth == 0 && record.find("array_dim") != nullptr) {
        property.array_dim = record.integer("array_dim", 1, source == Source::pak ? 0xFF : max_type_size);
    }
}

PropertySpec read_property(const Json& value, const Record& owner, int depth, Source source) {
    const bool is_ue3 = source == Source::ue3_dump;
    Record record(value, "(unnamed)", &owner);
    const std::string_view name = record.checked_name(record.text("name"));
    record.relabel(name);
    if (depth > max_property_nesting) {
        record.fail("it is nested too deeply");
    }
    PropertySpec property;
    property.name = name;
    // Where jmap has no name for a kind, ue.dump gives the real one beside a stand-in.
    const char* type_key = record.find("opaque_type") != nullptr ? "opaque_type" : "type";
    property.kind = record.find("opaque_type") != nullptr ? Kind::Opaque : kind_of_type(record.text("type"));
    read_place(record, property, depth, source);
    property.flags = is_ue3 ? ue3_flags(record, "flags", ue3::shared_property_flags) : record.flags("flags");
    if (is_ue3) {
        read_ue3_kind(record, property);
    }
    const auto read_inner = [&](std::string_view key) {
        property.inner.push_back(read_property(record.require(key), record, depth + 1, source));
    };
    switch (property.kind) {
    case Kind::Bool:
        if (is_ue3) {
            property.bit_mask = read_ue3_bit_mask(record);
            break;
        }
        if (source == Source::pak) {
            break;
        }
        property.byte_offset = record.byte("byte_offset", 0);
        property.byte_mask = record.byte("byte_mask", 1);
        property.field_mask = record.byte("field_mask", 1);
        break;
    case Kind::Enum:
        read_inner("container");
        [[fallthrough]];
    case Kind::Byte:
        property.target.path = record.optional_text("enum");
        break;
    case Kind::Class:
    case Kind::SoftClass:
        property.meta_class.path = record.optional_text("meta_class");
        [[fallthrough]];
    case Kind::Object:
    case Kind::WeakObject:
    case Kind::LazyObject:
    case Kind::SoftObject:
        property.target.path = record.optional_text("property_class");
        break;
    case Kind::Interface:
        property.target.path = record.optional_text("interface_class");
        break;
    case Kind::Struct:
        property.target.path = record.optional_text("struct");
        break;
    case Kind::Array:
    case Kind::Optional:
        read_inner("inner");
        break;
    case Kind::Set:
        read_inner("key_prop");
        break;
    case Kind::Map:
        read_inner("key_prop");
        read_inner("value_prop");
        break;
    case Kind::Delegate:
    case Kind::MulticastDelegate:
    case Kind::MulticastInlineDelegate:
    case Kind::MulticastSparseDelegate:
        property.target.path = record.optional_text("signature_function");
        break;
    case Kind::Opaque:
        if (property.opaque_type.empty()) {
            property.opaque_type = record.checked_name(record.text(type_key));
        }
        break;
    default:
        break;
    }
    return property;
}

bool is_parameter(const Json& property) {
    try {
        return (Record(property, "").flags("flags") & CPF_Parm) != 0;
    } catch (const SchemaError&) {
        return true;
    }
}

void read_struct(const Record& record, Entry& entry, Schema& schema, Source source) {
    const bool is_ue3 = source == Source::ue3_dump;
    entry.super.path = record.optional_text("super_struct");
    if (source != Source::pak) {
        entry.size = record.integer("properties_size", 0, max_type_size);
        // From 5.6 it has 16 bits, and a dumper that reads 32 gets some flags with it.
        const Json* alignment = record.find("min_alignment");
        const unsigned stated =
            alignment != nullptr && alignment->IsUint() ? alignment->GetUint() & 0xFFFF : 1;
        entry.alignment = static_cast<int>(std::clamp(stated & -stated, 1U, 4096U));
    }
    const auto properties = record.list("properties");
    entry.properties.reserve(properties.Size());
    for (const Json& property : properties) {
        try {
            entry.properties.push_back(read_property(property, record, 0, source));
        } catch (const SchemaError& error) {
            if (entry.type == EntryType::Function && is_parameter(property)) {
                throw;
            }
            schema.warnings.push_back(std::string(error.what()) + ", so it is left out");
        }
    }
    const char* flags_key = entry.type == EntryType::Class      ? "class_flags"
                            : entry.type == EntryType::Function ? "function_flags"
                                                                : "struct_flags";
    entry.flags = static_cast<std::uint32_t>(record.flags(flags_key));
    if (is_ue3 && entry.type == EntryType::Function) {
        entry.flags = static_cast<std::uint32_t>(ue3_flags(record, flags_key, ue3::shared_function_flags));
        if (record.find("ue3_native_index") != nullptr) {
            entry.native_index = record.integer("ue3_native_index", 0, 0xFFFF);
        }
    }
    entry.cast_flags = record.flags("class_cast_flags");
    const Json* script = record.find("script");
    entry.has_script = script != nullptr && ((script->IsString() && script->GetStringLength() != 0) ||
                                             (script->IsArray() && !script->Empty()));
}

void read_enum(const Record& record, Entry& entry) {
    entry.cpp_type = record.optional_text("cpp_type");
    const std::string_view form = record.optional_text("cpp_form");
    entry.form = form == "EnumClass"    ? EnumForm::EnumClass
                 : form == "Namespaced" ? EnumForm::Namespaced
                                        : EnumForm::Regular;
    for (const Json& pair : record.list("names")) {
        if (!pair.IsArray() || pair.Size() != 2 || !pair[0].IsString() ||
            !(pair[1].IsInt64() || pair[1].IsUint64())) {
            record.fail("\"names\" must hold [name, integer] pairs");
        }
        const std::int64_t value =
            pair[1].IsInt64() ? pair[1].GetInt64() : static_cast<std::int64_t>(pair[1].GetUint64());
        const std::string_view name = text_of(pair[0]);
        entry.enumerators.push_back({std::string(record.checked_name(name.empty() ? "None" : name)), value});
    }
}

EntryType read_entry_type(const Record& record) {
    const std::string_view name = record.text("type");
    for (const EntryType type : {EntryType::Package, EntryType::Class, EntryType::ScriptStruct,
                                 EntryType::Function, EntryType::Enum, EntryType::Object}) {
        if (name == type_name(type)) {
            return type;
        }
    }
    return EntryType::Object; // Whatever else it may be, it is no type that a property can refer to.
}

// For an entry that does not name them.
void infer_outer_and_class(Entry& entry, const std::string& core) {
    const std::size_t colon = entry.path.rfind(':');
    const std::size_t end = colon != std::string::npos ? colon : entry.path.find('.');
    if (entry.outer.path.empty() && entry.type != EntryType::Package && end != std::string::npos) {
        entry.outer.path = entry.path.substr(0, end);
    }
    if (entry.meta_class.path.empty()) {
        entry.meta_class.path = entry.in_pak && entry.type == EntryType::Class
                                    ? "/Script/Engine.BlueprintGeneratedClass"
                                    : core + type_name(entry.type);
    }
}

void read_entry(const Json& value, std::string_view path, Schema& schema, Source source) {
    const Record record(value, path);
    Entry entry;
    entry.from_dump = true;
    entry.in_pak = source == Source::pak;
    entry.path = path;
    entry.type = read_entry_type(record);
    entry.outer.path = record.optional_text("outer");
    entry.meta_class.path = record.optional_text("class");
    infer_outer_and_class(entry, source == Source::ue3_dump ? "Core." : "/Script/CoreUObject.");
    entry.values = DumpValue(record.find("property_values"));
    entry.rows = DumpValue(record.find("rows"));
    // Some dumpers take the default object of Class for a class, and likewise for the other types.
    if (entry.outer.path.size() < path.size() && entry.name().starts_with(default_object_prefix)) {
        entry.type = EntryType::Object;
    }
    if (entry.is_struct()) {
        read_struct(record, entry, schema, source);
    } else if (entry.type == EntryType::Enum) {
        read_enum(record, entry);
    }
    schema.entries.push_back(std::move(entry));
}

// jmap's metadata is optional. The sizes of a few kinds tell the versions apart as far as loading needs.
Version infer_version(const Schema& dump) {
    int vector_size = 0;
    bool has_sparse = false;
    Version later{5, 0};
    for (const Entry& entry : dump.entries) {
        vector_size = entry.path == "/Script/CoreUObject.Vector" ? entry.size : vector_size;
        later.minor = std::max(later.minor, entry.path == "/Script/CoreUObject.TopLevelAssetPath" ? 1 : 0);
        for (const PropertySpec& property : entry.properties) {
            has_sparse |= property.kind == Kind::MulticastSparseDelegate;
            const bool lacks_tag = property.kind == Kind::LazyObject && property.size == 24;
            const bool is_short_text = property.kind == Kind::Text && property.size == 16;
            later.minor = std::max(later.minor, is_short_text ? 6 : lacks_tag ? 3 : 0);
        }
    }
    if (vector_size == 0) {
        throw SchemaError("metadata.engine_version: it is missing, and the types do not show the version");
    }
    return vector_size > 12 ? later : Version{4, has_sparse ? 27 : 22};
}

std::string read_text(const std::string& path) {
    DumpFile file(path);
    std::string text;
    for (std::string_view piece = file.read(); !piece.empty(); piece = file.read()) {
        text += piece;
    }
    return text;
}

struct Document {
    std::string text;
    rapidjson::Document json; // Its strings lie in the text.
};

Record read_document(const std::string& file, Schema& schema) {
    const auto source = std::make_shared<Document>();
    schema.sources.push_back(source);
    auto& [text, document] = *source;
    text = read_text(file);
    const std::size_t size = text.size();
    text.append(3, '\0'); // RapidJSON reads all the bytes of a character before it looks at any.
    // Iterative parsing keeps deep nesting off the machine stack.
    document.ParseInsitu<rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag |
                         rapidjson::kParseFullPrecisionFlag>(text.data());
    if (document.HasParseError()) {
        const bool unterminated = document.GetParseError() == rapidjson::kParseErrorStringMissQuotationMark;
        reject_json(rapidjson::GetParseError_En(document.GetParseError()), document.GetErrorOffset(),
                    unterminated || document.GetErrorOffset() >= size);
    }
    return {document, "the top level"};
}

const Json& objects_of(const Record& top) {
    const Json& objects = top.require("objects");
    if (!objects.IsObject()) {
        top.fail("\"objects\" must be a JSON object");
    }
    return objects;
}

void read_entries(const Json& objects, Schema& schema, Source source) {
    for (auto member = objects.MemberBegin(); member != objects.MemberEnd(); ++member) {
        try {
            read_entry(member->value, text_of(member->name), schema, source);
        } catch (const SchemaError& error) {
            schema.warnings.push_back(std::string(error.what()) + ", so the entry is left out");
        }
    }
    if (schema.entries.empty() && !schema.warnings.empty()) {
        throw SchemaError("no entry can be read: " + schema.warnings[0]);
    }
}

} // namespace

Schema read_dump(const std::string& file) {
    Schema schema;
    const Record top = read_document(file, schema);
    const Json& objects = objects_of(top);
    const Json* metadata = top.find("metadata");
    if (const Json* stated =
            metadata != nullptr ? Record(*metadata, "metadata").find("engine_version") : nullptr) {
        const Record version(*stated, "metadata.engine_version");
        schema.version =
            supported_version(version.integer("major", 0, 999), version.integer("minor", 0, 999));
    } else if (objects.HasMember("Core.Object")) {
        schema.version = {3, 0};
    }
    read_entries(objects, schema, schema.is_ue3() ? Source::ue3_dump : Source::dump);
    if (schema.version.major == 0) {
        schema.version = infer_version(schema);
    }
    return schema;
}

Schema read_pak(const std::string& file) {
    // A real pak may have gigabytes.
    DumpFile start(file);
    const std::string_view piece = start.read();
    if (!piece.substr(std::min(piece.find_first_not_of(" \t\r\n"), piece.size())).starts_with('{')) {
        throw SchemaError("the sandbox reads only its stand-in paks, which are JSON");
    }
    Schema schema;
    read_entries(objects_of(read_document(file, schema)), schema, Source::pak);
    return schema;
}

} // namespace sandbox
