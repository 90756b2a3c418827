#include "engine/ue4/survey.hpp"

#include "base/letter_case.hpp"
#include "engine/discovery/page_cache.hpp"
#include "engine/names.hpp"
#include "engine/object.hpp"

#include <fmt/core.h>

#include <array>
#include <unordered_map>
#include <utility>

namespace uthunk::engine::discovery {
namespace {

constexpr int max_class_depth = 64;
constexpr std::size_t max_samples = 8192;

struct WantedFunction {
    std::string_view owner;
    std::string_view name;
    Address Landmarks::* landmark;
};

constexpr std::array<WantedFunction, 5> wanted_functions{
    {{"KismetStringLibrary", "Len", &Landmarks::string_length},
     {"KismetStringLibrary", "Concat_StrStr", &Landmarks::concatenate},
     {"KismetTextLibrary", "Conv_StringToText", &Landmarks::string_to_text},
     {"KismetSystemLibrary", "Conv_SoftObjectReferenceToObject", &Landmarks::resolve_soft},
     {"GameplayStatics", "SpawnObject", &Landmarks::spawn_object}}};

class Survey {
public:
    Survey(const Layout& layout, const NameTable& names) : layout_(layout), names_(names) {}

    void visit(Address object) {
        const auto flags = pages_.read<std::uint32_t>(object, layout_.object.flags);
        const Kind kind = kind_of(pages_.read<Address>(object, layout_.object.type));
        if (kind == Kind::other || (flags & object_flag::unusable) != 0) {
            return;
        }
        if ((flags & object_flag::class_default) != 0) {
            note(found.plain_object, object, "Default__Object");
            note(found.default_engine, object, "Default__GameEngine");
        } else if (kind == Kind::class_object) {
            sample(found.classes, object);
            note(found.actor_class, object, "Actor");
            note(found.interface_class, object, "Interface");
            if (layout_.names.in_array) {
                note(found.map_property_class, object, "MapProperty");
            }
        } else if (kind == Kind::script_struct) {
            note(found.guid_struct, object, "Guid");
            note(found.vector_struct, object, "Vector");
        } else if (kind == Kind::enumeration) {
            sample(found.enums, object);
        } else if (kind == Kind::function) {
            visit_function(object);
        } else if (kind == Kind::game_engine && (flags & object_flag::archetype) == 0) {
            found.live_engine = object;
        }
    }

    Landmarks found;

private:
    enum class Kind {
        other,
        object,
        class_object,
        blueprint_class,
        script_struct,
        enumeration,
        function,
        game_engine
    };

    std::string name_of(Address object) {
        return names_.text_of(pages_.read<std::uint32_t>(object, layout_.object.name));
    }

    // The engine's own come first, so a later object of the same name is not taken.
    void note(Address& landmark, Address object, std::string_view name) {
        if (landmark == 0 && base::equal_ignoring_case(name_of(object), name)) {
            landmark = object;
        }
    }

    static void sample(std::vector<Address>& samples, Address object) {
        if (samples.size() < max_samples) {
            samples.push_back(object);
        }
    }

    void visit_function(Address function) {
        const auto owner = pages_.read<Address>(function, layout_.object.outer);
        if (std::exchange(last_owner_, owner) != owner) {
            owner_name_ = name_of(owner);
        }
        for (const WantedFunction& wanted : wanted_functions) {
            if (base::equal_ignoring_case(owner_name_, wanted.owner)) {
                note(found.*wanted.landmark, function, wanted.name);
            }
        }
        if (kind_of(pages_.read<Address>(owner, layout_.object.type)) == Kind::blueprint_class) {
            sample(found.blueprint_functions, function);
        }
    }

    // What the instances of that class are.
    Kind kind_of(Address type) {
        constexpr std::array<std::pair<std::string_view, Kind>, 6> exact{
            {{"Object", Kind::object},
             {"Class", Kind::class_object},
             {"BlueprintGeneratedClass", Kind::blueprint_class},
             {"ScriptStruct", Kind::script_struct},
             {"Enum", Kind::enumeration},
             {"Function", Kind::function}}};
        const auto [known, is_new] = kinds_.try_emplace(type, Kind::other);
        for (int depth = 0; is_new && type != 0 && known->second == Kind::other && depth < max_class_depth;
             ++depth) {
            const std::string name = name_of(type);
            for (const auto& [text, kind] : exact) {
                known->second = depth == 0 && base::equal_ignoring_case(name, text) ? kind : known->second;
            }
            known->second = base::equal_ignoring_case(name, "GameEngine") ? Kind::game_engine : known->second;
            type = peek<Address>(type, layout_.structure.super);
        }
        return known->second;
    }

    const Layout& layout_;
    const NameTable& names_;
    PageCache pages_;
    std::unordered_map<Address, Kind> kinds_;
    Address last_owner_ = 0;
    std::string owner_name_;
};

// Following an object's class ends at Class, which is its own.
Address class_class_through(Address object, int offset) {
    for (int step = 0; step < 4 && object != 0; ++step) {
        object = peek<Address>(object, offset);
    }
    return object != 0 && peek<Address>(object, offset) == object ? object : 0;
}

} // namespace

Address measure_object(Findings& findings, const ObjectArray& objects, const NameTable& names) {
    Layout& layout = findings.layout;
    const auto object_at = [&](int index) { return objects.object_at(index); };
    const auto is_named = [&](Address object, std::string_view text) {
        return object != 0 && names.is(object + static_cast<Address>(layout.object.name), text);
    };
    findings.measure(layout.object.index, {8, 0x40, 4}, [&](int at) {
        return peek<std::int32_t>(object_at(7), at) == 7 && peek<std::int32_t>(object_at(5), at) == 5;
    });
    findings.measure(layout.object.type, {8, 0x40}, [&](int at) {
        const Address end = class_class_through(object_at(0), at);
        return end != 0 && end == class_class_through(object_at(7), at);
    });
    const Address type = class_class_through(object_at(0), layout.object.type);
    findings.measure(layout.object.name, {8, 0x40, 4},
                     [&](int at) { return names.is(type + static_cast<Address>(at), "Class"); });
    findings.measure(layout.object.outer, {8, 0x48},
                     [&](int at) { return is_named(peek<Address>(type, at), "/Script/CoreUObject"); });
    findings.measure(layout.structure.super, {0x28, 0x100}, [&](int at) {
        const auto base = peek<Address>(type, at);
        return is_named(base, "Struct") && is_named(peek<Address>(base, at), "Field");
    });
    // The engine's own classes are public, standalone and rooted.
    findings.try_measure(layout.object.flags, {8, 0x40, 4}, [&](int at) {
        constexpr std::uint32_t public_and_standalone = 0x3;
        const auto flags = peek<std::uint32_t>(type, at);
        return at != layout.object.index && at / 8 != layout.object.name / 8 && flags < 0x100 &&
               (flags & (public_and_standalone | object_flag::class_default)) == public_and_standalone;
    });
    const Address item = objects.item_at(peek<std::int32_t>(type, layout.object.index));
    findings.take(layout.item.flags, layout.item.object != 0 ? layout.item.object - 4 : 8,
                  "by its neighbour");
    findings.try_measure(layout.item.flags, {0, 8, 4}, [&](int at) {
        return (at < layout.item.object || at >= layout.item.object + 8) &&
               (peek<std::uint32_t>(item, at) & root_item_flag) != 0;
    });
    return type;
}

Landmarks find_landmarks(const Layout& layout, const ObjectArray& objects, const NameTable& names,
                         Address class_class) {
    constexpr std::int32_t most_at_once = 0x400; // every chunk holds a whole number of these
    const auto item_size = static_cast<std::size_t>(layout.item.size);
    Survey survey(layout, names);
    Landmarks& found = survey.found;
    std::vector<std::byte> items;
    for (std::int32_t first = 0, count = objects.count(); first < count; first += most_at_once) {
        items.resize(static_cast<std::size_t>(std::min(most_at_once, count - first)) * item_size);
        if (!os::try_read(objects.item_at(first), items.data(), items.size())) {
            continue;
        }
        for (std::size_t offset = 0; offset < items.size(); offset += item_size) {
            if (const auto object = load<Address>(&items[offset], layout.item.object); object != 0) {
                survey.visit(object);
                found.highest_serial =
                    std::max(found.highest_serial, load<std::int32_t>(&items[offset], layout.item.serial));
            }
        }
    }
    found.class_class = class_class;
    found.struct_class = peek<Address>(class_class, layout.structure.super);
    if (found.live_engine == 0) {
        throw DiscoveryFailure{"game engine", "there is no live GameEngine object", true};
    }
    for (const auto& [object, name] : {std::pair{found.actor_class, "the class Actor"},
                                       std::pair{found.interface_class, "the class Interface"},
                                       std::pair{found.guid_struct, "the struct Guid"},
                                       std::pair{found.vector_struct, "the struct Vector"},
                                       std::pair{found.plain_object, "Default__Object"},
                                       std::pair{found.default_engine, "Default__GameEngine"},
                                       std::pair{found.string_length, "KismetStringLibrary.Len"}}) {
        if (object == 0) {
            throw DiscoveryFailure{"known objects", fmt::format("{} is missing", name), true};
        }
    }
    return std::move(found);
}

} // namespace uthunk::engine::discovery
