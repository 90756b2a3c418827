// Reflection as plain data, before any engine object exists. The built-in content and dumps are both
// read into this form, so one set of checks and one loader serve both.
#pragma once

#include "common/schema/dump_value.hpp"
#include "common/schema/kinds.hpp"

#include <deque>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sandbox {

// Why a dump cannot be loaded at all. Whoever knows the file's name puts it in front.
struct SchemaError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Entry;

struct Reference {
    std::string path;       // Empty for none.
    Entry* entry = nullptr; // Set by resolve().
};

constexpr int automatic = -1; // An offset or size that lay_out() chooses.

struct PropertySpec {
    std::string name;
    Kind kind = Kind::Opaque;
    std::string opaque_type; // The class name of a kind that is unknown here, or in UE3 of a kind's subclass.
    int offset = automatic;
    int size = automatic;
    int alignment = 1;
    int array_dim = 1;
    std::uint64_t flags = 0;
    Reference target; // The struct, enum, class or signature.
    Reference meta_class;
    std::uint8_t byte_offset = 0;
    std::uint8_t byte_mask = 1;
    std::uint8_t field_mask = 0xFF;
    std::uint32_t bit_mask = 0;      // Of a UE3 bool, in its 32-bit word. Zero lets lay_out() choose.
    std::vector<PropertySpec> inner; // The element, the key and value, or an enum's integer.
};

enum class EntryType { Package, Class, ScriptStruct, Function, Enum, Object };
enum class EnumForm : std::uint8_t { Regular, Namespaced, EnumClass };

struct Enumerator {
    std::string name;
    std::int64_t value;
};

using Code = void (*)(); // An engine function, whose real type only the engine knows.

struct Entry {
    std::string path;
    EntryType type = EntryType::Object;
    Reference outer;
    Reference meta_class;
    Reference super;
    bool from_dump = false;
    int place_in_dump = 0; // From 1, once it is merged.
    bool in_pak = false;   // It is not loaded until something asks for it.
    bool left_out = false; // Loaders pass over it, so a reference to it is null.
    DumpValue values;      // Of the object's properties.
    DumpValue rows;        // Of a pak's data table.

    int size = automatic;
    int alignment = 1;
    std::uint32_t flags = 0; // Class, struct or function flags.
    std::uint64_t cast_flags = 0;
    std::vector<PropertySpec> properties;
    bool has_script = false;
    int native_index = 0; // A UE3 function's iNative.

    std::string cpp_type;
    EnumForm form = EnumForm::Regular;
    std::vector<Enumerator> enumerators;

    // Known for built-in entries only. A dump's entry of the same path takes them over.
    Code code = nullptr; // A native's exec function, or a class's constructor.
    int native_size = 0; // The bytes of an instance that the engine's own C++ members take.
    bool pinned = false; // Compiled code relies on this exact layout or signature.
    bool essential =
        false; // A function keeps its signature whatever a dump says, and a class stays abstract.
    bool by_reflection = false; // `code` is a body that finds its arguments by reflection.
    bool dormant = false;       // The profile's version lacks it, so it exists only if the dump has it.
    bool hashable = false;

    int assumed_super_size = 0; // Members move up when the super turns out larger than this.
    bool owns_memory = false;
    bool zero_is_valid = true;
    void* object = nullptr; // Set by the loader.

    [[nodiscard]] std::string_view name() const;
    [[nodiscard]] bool is_struct() const;
    [[nodiscard]] bool is_native() const { return path.starts_with("/Script/"); }
    [[nodiscard]] bool derives_from(std::string_view ancestor_path) const;
};

struct Schema {
    Version version;
    int name_size = 8; // 12 where the profile preserves the case of names.
    int packing = 8;   // The alignment of pointers: 4 in most UE3 games.
    int ue3_delegate_size = 16;
    std::deque<Entry> entries;
    std::vector<Entry*> layout_order; // Structs, each after its super and all that it contains.
    std::vector<std::shared_ptr<const void>> sources; // The JSON that the entries' values point into.
    std::vector<std::string> warnings;

    // Its flag words are then those of ue3_flags.hpp.
    [[nodiscard]] bool is_ue3() const { return version.major == 3; }
};

// Adds the dump's entries to the built-in ones. Where both have a path, the dump's entry wins.
// Rejects a dump that has values which the built-in schema's engine cannot hold.
void merge(Schema& built_in, Schema dump);

// Turns paths into pointers, and mends dangling, mistyped and cyclic references.
void resolve(Schema& schema);

// Chooses automatic offsets, sizes and flags, and mends wrong stated ones. `engine` is the profile's version.
void lay_out(Schema& schema, Version engine);

// What becomes of an odd entry or property, always with a warning.
void warn_about(Schema& schema, const Entry& entry, const std::string& problem);
void leave_out(Schema& schema, Entry& entry, const std::string& problem);
void make_opaque(Schema& schema, Entry& owner, PropertySpec& property, const std::string& problem);
void print_warnings(const Schema& schema);

[[noreturn]] void reject(const Entry& entry, const std::string& problem);
[[noreturn]] void reject(const Entry& entry, const PropertySpec& property, const std::string& problem);

// Opaque for a name that is not in `kind_table`.
Kind kind_named(std::string_view name);
const char* type_name(EntryType type);
std::string lower_case(std::string_view text);

constexpr std::string_view default_object_prefix = "Default__";
constexpr int max_depth = 200; // Of super chains, outer chains and structs inside structs.
constexpr int max_type_size = 16 << 20;
constexpr int max_bodiless_natives = 0x10000;

} // namespace sandbox
