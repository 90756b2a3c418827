#include "common/schema/paks.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace sandbox {
namespace {

// Compiled code sees an enum as its integer.
Kind storage_kind(const PropertySpec& property) {
    return property.kind == Kind::Enum ? property.inner[0].kind : property.kind;
}

bool same_type(const PropertySpec& ours, const PropertySpec& theirs) {
    constexpr std::uint64_t direction = CPF_Parm | CPF_OutParm | CPF_ReturnParm;
    if (storage_kind(ours) != storage_kind(theirs) || ours.array_dim != theirs.array_dim ||
        ((ours.flags ^ theirs.flags) & direction) != 0) {
        return false;
    }
    switch (ours.kind) {
    case Kind::Struct:
        return lower_case(ours.target.path) == lower_case(theirs.target.path);
    case Kind::Array:
        return storage_kind(ours.inner[0]) == storage_kind(theirs.inner[0]);
    default:
        return true;
    }
}

// Whether the parameters follow each other, and those of a fixed size have it.
bool is_sound(const Entry& function) {
    std::int64_t end = 0;
    for (const PropertySpec& parameter : function.properties) {
        const int size = info(storage_kind(parameter)).size;
        if (parameter.offset < end || (size != 0 && parameter.size != size)) {
            return false;
        }
        end = parameter.offset + std::int64_t{parameter.size} * parameter.array_dim;
    }
    return true;
}

bool same_signature(const Entry& ours, const Entry& theirs) {
    return ((ours.flags ^ theirs.flags) & (FUNC_Native | FUNC_Static)) == 0 &&
           (ours.by_reflection || std::ranges::equal(ours.properties, theirs.properties, same_type));
}

// A struct that compiled code uses may have fewer reflected members than here, but no other ones.
bool same_layout(const Entry& ours, const Entry& theirs) {
    return ours.size == theirs.size &&
           std::ranges::all_of(theirs.properties, [&](const PropertySpec& member) {
               return is_number_like(member.kind) &&
                      (ours.properties.empty() || same_type(ours.properties[0], member));
           });
}

// False if ours is to stay.
bool take_over_function(Schema& schema, const Entry& ours, Entry& theirs) {
    const auto warn = [&](const char* outcome) {
        schema.warnings.push_back(ours.path + " has an unusual signature in this dump, so " + outcome);
    };
    if (same_signature(ours, theirs) && (!(ours.pinned || ours.essential) || is_sound(theirs))) {
        theirs.code = ours.code;
        theirs.by_reflection = ours.by_reflection;
        theirs.essential = ours.pinned || ours.essential;
    } else if (ours.pinned || ours.essential) {
        warn("the stock one is used");
        return false;
    } else if (ours.code != nullptr) {
        warn("it gets no body");
    }
    return true;
}

bool take_over_type(Schema& schema, const Entry& ours, Entry& theirs) {
    if (ours.pinned && !same_layout(ours, theirs)) {
        reject(theirs, "it must have its stock layout of " + std::to_string(ours.size) + " bytes");
    }
    // Studios insert classes, so only the C++ ancestry of the reflection objects is held fixed.
    if (ours.code != nullptr && (ours.native_size != 0 || schema.is_ue3()) &&
        lower_case(ours.super.path) != lower_case(theirs.super.path)) {
        warn_about(schema, theirs, "it has an unusual super_struct, so the stock class is used");
        return false;
    }
    theirs.code = ours.code;
    theirs.native_size = ours.native_size;
    theirs.cast_flags |= ours.cast_flags;
    theirs.flags |= ours.essential ? ours.flags & CLASS_Abstract : 0;
    return true;
}

void replace(Schema& schema, Entry& ours, Entry theirs) {
    ours.dormant = false;
    if (ours.type != theirs.type) {
        return leave_out(schema, theirs, std::string("it must be a ") + type_name(ours.type));
    }
    if (ours.path.starts_with("/Script/Sandbox.") || ours.path.starts_with("/Game/Sandbox/")) {
        return; // A dump of the sandbox has its own content, but without the code.
    }
    if ((ours.type == EntryType::Function ? take_over_function : take_over_type)(schema, ours, theirs)) {
        theirs.path = ours.path;
        theirs.outer = ours.outer;
        ours = std::move(theirs);
    }
}

void take_sources_and_warnings(Schema& schema, const Schema& other) {
    schema.sources.insert(schema.sources.end(), other.sources.begin(), other.sources.end());
    schema.warnings.insert(schema.warnings.end(), other.warnings.begin(), other.warnings.end());
}

// Why the engine's own code cannot hold such a value; empty if it can.
std::string misfit_of(Version engine, const PropertySpec& property) {
    const auto name = [&] {
        return "engine " + std::to_string(engine.major) + '.' + std::to_string(engine.minor);
    };
    if (!kind_exists(property.kind, engine)) {
        return name() + " has no " + info(property.kind).name + "Property";
    }
    if (property.kind == Kind::Text && property.size == 16 && !engine.at_least(5, 4)) {
        return "a text of " + name() + " does not fit into 16 bytes";
    }
    for (const PropertySpec& inner : property.inner) {
        if (std::string problem = misfit_of(engine, inner); !problem.empty()) {
            return problem;
        }
    }
    return "";
}

// In a dump that is no later than the profile, a misfit is something that the studio has taken from a later
// release.
void check_fit(Version engine, Schema& dump) {
    for (Entry& entry : dump.entries) {
        for (PropertySpec& property : entry.properties) {
            const std::string problem = misfit_of(engine, property);
            if (!problem.empty() && !engine.at_least(dump.version.major, dump.version.minor)) {
                reject(entry, property, problem + ", so this dump needs a later profile");
            }
            if (!problem.empty()) {
                make_opaque(dump, entry, property, problem);
            }
        }
    }
}

void check_for_long_names(const Schema& dump) {
    int surplus = 0;
    for (const Entry& entry : dump.entries) {
        for (const PropertySpec& property : entry.properties) {
            surplus += property.kind != Kind::Name ? 0 : property.size == 12 ? 1 : -1;
        }
    }
    if (surplus > 0) {
        throw SchemaError(
            "the dump has case-preserving names of 12 bytes, which only the profile deviant has");
    }
}

// Case-preserving names also make every object's header longer.
void check_name_size(const Entry& entry) {
    constexpr int header_size = 48;
    const auto is_small_name = [](const PropertySpec& member) {
        return member.kind == Kind::Name && member.size == 8;
    };
    const auto is_in_header = [](const PropertySpec& member) { return member.offset < header_size; };
    if (std::ranges::any_of(entry.properties, is_small_name) ||
        (entry.type == EntryType::Class &&
         (entry.size < header_size || std::ranges::any_of(entry.properties, is_in_header)))) {
        reject(entry,
               "it is laid out for names of 8 bytes, and this profile has case-preserving names of 12");
    }
}

} // namespace

void merge(Schema& built_in, Schema dump) {
    if (dump.version.major != built_in.version.major) {
        throw SchemaError("metadata.engine_version: a dump of engine " + std::to_string(dump.version.major) +
                          "." + std::to_string(dump.version.minor) + " needs a ue" +
                          std::to_string(dump.version.major) + " profile");
    }
    if (built_in.name_size != 8) {
        std::ranges::for_each(dump.entries, check_name_size);
    } else {
        check_for_long_names(dump);
    }
    check_fit(built_in.version, dump);
    built_in.version = dump.version;
    take_sources_and_warnings(built_in, dump);
    std::unordered_map<std::string, Entry*> ours;
    for (Entry& entry : built_in.entries) {
        ours.emplace(lower_case(entry.path), &entry);
    }
    constexpr std::uint64_t layout_flags = CASTCLASS_UField | CASTCLASS_UEnum | CASTCLASS_UStruct |
                                           CASTCLASS_UScriptStruct | CASTCLASS_UClass | CASTCLASS_UFunction |
                                           CASTCLASS_AActor | CASTCLASS_FProperty;
    int place = 0;
    for (Entry& entry : dump.entries) {
        entry.cast_flags &= ~layout_flags;
        entry.place_in_dump = ++place;
        if (const auto found = ours.find(lower_case(entry.path)); found != ours.end()) {
            replace(built_in, *found->second, std::move(entry));
            ours.erase(found); // A second entry of this path is then a duplicate.
        } else {
            built_in.entries.push_back(std::move(entry));
        }
    }
}

void mount(Schema& game, Schema pak, Version engine) {
    check_fit(engine, pak);
    take_sources_and_warnings(game, pak);
    std::unordered_set<std::string> known;
    for (const Entry& entry : game.entries) {
        known.insert(lower_case(entry.path));
    }
    for (Entry& entry : pak.entries) {
        // A pak holds no code, and packages follow from what is in them.
        if (entry.type == EntryType::Package || entry.is_native() || known.contains(lower_case(entry.path))) {
            continue;
        }
        entry.cast_flags = 0;
        entry.has_script = true;
        if (entry.type == EntryType::Class) {
            entry.flags = (entry.flags & (CLASS_Abstract | CLASS_Interface)) | CLASS_CompiledFromBlueprint;
        } else if (entry.type == EntryType::Function) {
            entry.flags &= ~FUNC_Native;
        }
        game.entries.push_back(std::move(entry));
    }
}

} // namespace sandbox
