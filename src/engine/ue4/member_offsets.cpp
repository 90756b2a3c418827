#include "engine/ue4/member_offsets.hpp"

#include "engine/flags.hpp"
#include "engine/values.hpp"

#include <array>

namespace uthunk::engine::discovery {
namespace {

constexpr int longest_list = 4096;
constexpr Range in_struct{0x28, 0x140};
constexpr Range in_subtype{0x60, 0x400};
constexpr Range in_property{0x08, 0xC0};

constexpr Range words(Range range) {
    return {range.first, range.last, 4};
}

template <class T>
bool has_bits(Address object, int offset, T bits) {
    return (peek<T>(object, offset) & bits) == bits;
}

class Members {
public:
    Members(Findings& findings, const Image& image, const NameTable& names, const Landmarks& known)
        : findings_(findings), at_(findings.layout), image_(image), names_(names), known_(known),
          object_class_(peek<Address>(known.plain_object, at_.object.type)) {}

    void structs() {
        base_chains();
        const auto library = peek<Address>(known_.string_length, at_.object.outer);
        const auto is_its_function = [&](Address field) {
            return field != 0 && peek<Address>(field, at_.object.outer) == library &&
                   peek<Address>(field, at_.object.type) ==
                       peek<Address>(known_.string_length, at_.object.type);
        };
        findings_.measure(at_.structure.children, in_struct,
                          [&](int at) { return is_its_function(peek<Address>(library, at)); });
        findings_.measure(at_.object.next, {0x28, 0x80}, [&](int at) {
            const auto first = peek<Address>(library, at_.structure.children);
            return peek<Address>(first, at) != first && is_its_function(peek<Address>(first, at));
        });
        findings_.measure(at_.structure.size, words(in_struct), [&](int at) {
            const std::int32_t vector = word(known_.vector_struct, at);
            return word(known_.guid_struct, at) == 16 && (vector == 12 || vector == 24);
        });
        follow(at_.structure.alignment, at_.structure.size + 4);
        findings_.measure(at_.structure.alignment, {in_struct.first, in_struct.last, 2}, [&](int at) {
            return peek<std::uint16_t>(known_.guid_struct, at) == 4 &&
                   peek<std::uint16_t>(object_class_, at) == 8;
        });
        // No Blueprint need be loaded yet.
        follow(at_.structure.script, (at_.structure.alignment + 11) / 8 * 8);
        findings_.try_measure(at_.structure.script, in_struct, [&](int at) {
            constexpr std::uint8_t end_of_script = 0x53;
            return any_of(known_.blueprint_functions, 64, [&](Address function) {
                const auto script = peek<TArray>(function, at);
                return is_well_formed(script) && script.count > 1 &&
                       peek<std::uint8_t>(as_address(script.data), script.count - 1) == end_of_script;
            });
        });
        follow(at_.structure.end, word(known_.struct_class, at_.structure.size));
        findings_.measure(at_.structure.end, words(in_subtype), [&](int at) {
            const auto plain = struct_flag::plain_data | struct_flag::no_destructor;
            return has_bits(known_.guid_struct, at, plain) && has_bits(known_.vector_struct, at, plain) &&
                   peek<std::uint32_t>(known_.guid_struct, at) < 1U << 28 &&
                   peek<std::uint8_t>(known_.guid_struct, at + 4) <= 1; // no pointer: a bool follows
        });
    }

    void classes() {
        findings_.measure(at_.type.cast_flags, in_subtype, [&](int at) {
            return peek<std::uint64_t>(known_.actor_class, at) == bit(Cast::actor) &&
                   has_bits(known_.class_class, at, bit(Cast::class_object) | bit(Cast::structure));
        });
        follow(at_.type.flags, at_.type.cast_flags - 4);
        findings_.measure(at_.type.flags, words(in_subtype), [&](int at) {
            constexpr std::uint32_t native = 0x80;
            return has_bits(known_.interface_class, at, class_flag::interface | native) &&
                   has_bits(known_.actor_class, at, native) &&
                   !has_bits(known_.actor_class, at, class_flag::interface);
        });
        findings_.measure(at_.type.default_object, in_subtype,
                          [&](int at) { return peek<Address>(object_class_, at) == known_.plain_object; });
        findings_.measure(at_.type.interfaces, in_subtype, [&](int at) {
            return any_of(known_.classes, known_.classes.size(), [&](Address type) {
                const auto list = peek<TArray>(type, at);
                const Address first =
                    list.count > 0 && is_well_formed(list) ? peek<Address>(as_address(list.data)) : 0;
                return first != 0 && peek<Address>(first, at_.object.type) == known_.class_class &&
                       has_bits(first, at_.type.flags, class_flag::interface);
            });
        });
    }

    void functions() {
        findings_.measure(at_.function.exec, in_subtype, [&](int at) {
            // Not the exec pointer of the function that lies behind it.
            return at < size_of_instances(known_.string_length) &&
                   image_.is_code(peek<Address>(known_.string_length, at));
        });
        follow(at_.function.flags, at_.function.exec - 0x28);
        findings_.measure(at_.function.flags, {in_subtype.first, at_.function.exec, 4}, [&](int at) {
            constexpr std::uint32_t public_and_pure = 0x10020000;
            constexpr std::uint32_t set = function_flag::native | function_flag::is_static | public_and_pure;
            constexpr std::uint32_t clear =
                function_flag::net | function_flag::event | function_flag::delegate;
            return (peek<std::uint32_t>(known_.string_length, at) & (set | clear)) == set;
        });
        follow(at_.function.event_graph, at_.function.exec - 0x10);
        findings_.try_measure(at_.function.event_graph,
                              {at_.function.flags / 8 * 8 + 8, at_.function.exec - 8}, [&](int at) {
                                  return any_of(known_.blueprint_functions, 1024, [&](Address function) {
                                      const auto graph = peek<Address>(function, at);
                                      return peek<Address>(graph, at_.object.type) ==
                                                 peek<Address>(function, at_.object.type) &&
                                             has_bits(graph, at_.function.flags, function_flag::ubergraph);
                                  });
                              });
    }

    // Guid is the four int32 A, B, C and D, and Len takes a string and returns an int32.
    void properties() {
        Layout::Property& field = at_.property;
        const auto name_is_at = [&](Address property, int at) {
            return property != 0 && names_.is(property + static_cast<Address>(at), "A");
        };
        findings_.measure(at_.structure.properties, in_struct, [&](int at) {
            const auto first = peek<Address>(known_.guid_struct, at);
            bool named = false;
            for (int name = 0x10; name <= 0x48 && !named; name += 4) {
                named = name_is_at(first, name);
            }
            return named && at < at_.structure.script; // the lists that hold inherited ones come later
        });
        const auto a = peek<Address>(known_.guid_struct, at_.structure.properties);
        field.is_object = at_.structure.properties == at_.structure.children;
        findings_.measure(field.name, words(in_property), [&](int at) { return name_is_at(a, at); });
        findings_.measure(field.next, {8, field.name + 0x20},
                          [&](int at) { return is_named(peek<Address>(a, at), "B"); });
        const auto class_name_is_at = [&](int type, int name) {
            return names_.is(peek<Address>(a, type) + static_cast<Address>(name), "IntProperty");
        };
        findings_.measure(field.type, in_property, [&](int at) {
            return field.is_object ? class_is(a, at, "IntProperty")
                                   : class_name_is_at(at, 0) || class_name_is_at(at, 8);
        });
        const auto b = peek<Address>(a, field.next);
        const auto c = peek<Address>(b, field.next);
        const auto text = peek<Address>(known_.string_length, at_.structure.properties);
        const auto result = peek<Address>(text, field.next);
        if (!field.is_object) {
            findings_.measure(at_.field_class_name, {0, 8},
                              [&](int at) { return class_name_is_at(field.type, at); });
            findings_.measure(at_.field_class_cast_flags, {8, 0x40}, [&](int at) {
                return has_bits(peek<Address>(a, field.type), at, bit(Cast::int32) | bit(Cast::property));
            });
        }
        findings_.measure(field.offset, words(in_property), [&](int at) {
            return word(a, at) == 0 && word(b, at) == 4 && word(c, at) == 8 && word(result, at) == 16;
        });
        findings_.measure(field.element_size, words(in_property), [&](int at) {
            return word(a, at) == 4 && word(c, at) == 4 && word(text, at) == 16;
        });
        follow(field.array_dim, field.element_size - 4);
        findings_.measure(field.array_dim, words(in_property), [&](int at) {
            return word(a, at) == 1 && word(c, at) == 1 && word(text, at) == 1;
        });
        findings_.measure(field.flags, in_property, [&](int at) {
            namespace flag = property_flag;
            constexpr std::uint64_t returned = flag::param | flag::out_param | flag::return_param;
            return has_bits(result, at, returned | flag::no_destructor) && !has_bits(a, at, flag::param) &&
                   has_bits(text, at, flag::param) && !has_bits(text, at, flag::return_param);
        });
        kinds_of_property();
    }

    void enums() {
        const int behind_field = at_.object.next + 8;
        follow(at_.enumeration.names, behind_field + 0x10);
        // The values of most start with 0 and 1. From 5.7 they have an array of their own.
        const int value_offset = (at_.names.size + 7) / 8 * 8;
        const auto fits = [&](int at, bool split) {
            return any_of(known_.enums, 16, [&](Address enumeration) {
                const Address names = peek<Address>(enumeration, at) & ~Address{1};
                const Address values = split ? peek<Address>(enumeration, at + 8) & ~Address{1}
                                             : names + static_cast<Address>(value_offset);
                return is_pointer(names) && word(enumeration, at + (split ? 16 : 8)) > 1 &&
                       peek<std::int64_t>(values) == 0 &&
                       peek<std::int64_t>(values, split ? 8 : value_offset + 8) == 1;
            });
        };
        // Before 4.15 a value is a byte, and the rest of its word is padding.
        const auto has_bytes = [&](int at) {
            return at_.names.in_array && any_of(known_.enums, 16, [&](Address enumeration) {
                       const auto pairs = peek<TArray>(enumeration, at);
                       const auto value = [&](int index) {
                           return peek<std::uint8_t>(as_address(pairs.data), 12 * index + 8);
                       };
                       return is_well_formed(pairs) && pairs.count > 2 && value(0) == 0 && value(1) == 1 &&
                              value(2) == 2;
                   });
        };
        findings_.measure(at_.enumeration.names, {behind_field, behind_field + 0x60},
                          [&](int at) { return fits(at, false) || fits(at, true) || has_bytes(at); });
        at_.enumeration.split = fits(at_.enumeration.names, true);
        at_.enumeration.has_byte_values =
            has_bytes(at_.enumeration.names) && !fits(at_.enumeration.names, false);
    }

private:
    // Every type has one from 4.22, before that at most the classes, and some studios leave them out.
    void base_chains() {
        const auto is_in_own_chain = [](Address type, int depth, int at) {
            return peek_slot(peek<Address>(type, at), depth) == type + static_cast<Address>(at);
        };
        const auto classes_have_it = [&](int at) {
            return is_in_own_chain(object_class_, 0, at) && is_in_own_chain(known_.class_class, 3, at);
        };
        const auto all_have_it = [&](int at) {
            return classes_have_it(at) && is_in_own_chain(known_.guid_struct, 0, at);
        };
        if (!findings_.try_measure(at_.structure.base_chain, in_struct, all_have_it)) {
            findings_.take(at_.structure.base_chain, 0, "this game has none");
        }
        if (at_.structure.base_chain == 0) {
            findings_.take(at_.structure.depth, 0, "this game has none");
            if (!findings_.try_measure(at_.building.class_chain, in_struct, [&](int at) {
                    return classes_have_it(at) && word(known_.class_class, at + 8) == 3;
                })) {
                findings_.take(at_.building.class_chain, 0, "this game has none");
            }
            return;
        }
        findings_.insist(at_.building.class_chain, 0);
        follow(at_.structure.depth, at_.structure.base_chain + 8);
        findings_.measure(at_.structure.depth, words(in_struct), [&](int at) {
            return word(known_.class_class, at) == 3 && word(known_.struct_class, at) == 2 &&
                   word(known_.actor_class, at) == 1;
        });
    }

    static std::int32_t word(Address object, int offset) { return peek<std::int32_t>(object, offset); }

    template <class Test>
    static bool any_of(const std::vector<Address>& samples, std::size_t limit, Test test) {
        return std::ranges::any_of(std::span(samples).first(std::min(limit, samples.size())), test);
    }

    void follow(int& member, int value) { findings_.take(member, value, "by its neighbour"); }

    [[nodiscard]] std::int32_t size_of_instances(Address object) const {
        return word(peek<Address>(object, at_.object.type), at_.structure.size);
    }

    [[nodiscard]] bool is_named(Address property, std::string_view name) const {
        return property != 0 && names_.is(property + static_cast<Address>(at_.property.name), name);
    }

    [[nodiscard]] bool class_is(Address property, int type_offset, std::string_view name) const {
        const auto type = peek<Address>(property, type_offset);
        return type != 0 &&
               names_.is(type + static_cast<Address>(at_.property.is_object ? at_.object.name
                                                                            : at_.field_class_name),
                         name);
    }

    // Before 4.25 the list holds functions too, whose name and link lie where a property's do.
    [[nodiscard]] Address actor_property(std::string_view name) const {
        auto property = peek<Address>(known_.actor_class, at_.structure.properties);
        for (int step = 0; step < longest_list && property != 0 && !is_named(property, name); ++step) {
            property = peek<Address>(property, at_.property.next);
        }
        return property;
    }

    // Actor.Owner is an Actor, and Actor.Tags an array of names.
    void kinds_of_property() {
        Layout::Property& field = at_.property;
        const Address owner = actor_property("Owner");
        findings_.measure(field.end, {field.flags + 8, 0x100},
                          [&](int at) { return peek<Address>(owner, at) == known_.actor_class; });
        const Address tags = actor_property("Tags");
        const auto inner = [&](int at) { return peek<Address>(tags, field.end + at); };
        findings_.measure(at_.array_inner, {0, 0x10},
                          [&](int at) { return class_is(inner(at), field.type, "NameProperty"); });

        // A MapProperty ends with two pointers and its layout.
        at_.has_long_set_layouts = word(known_.map_property_class, at_.structure.size) - field.end >= 0x38;

        Layout::Names& names = at_.names;
        names.size = word(inner(at_.array_inner), field.element_size);
        if (names.size != (names.header == 4 && !names.in_array ? 12 : 8)) {
            throw DiscoveryFailure{"names", "an FName of " + std::to_string(names.size) +
                                                " bytes with this kind of name table is not supported"};
        }
        if (names.preserves_case()) {
            // "Class" has no number, so the other word is its spelling.
            const bool number_is_last = word(known_.class_class, at_.object.name + 8) == 0;
            names.id = number_is_last ? 4 : 8;
            names.number = number_is_last ? 8 : 4;
        }
    }

    Findings& findings_;
    Layout& at_;
    const Image& image_;
    const NameTable& names_;
    const Landmarks& known_;
    Address object_class_;
};

} // namespace

void measure_members(Findings& findings, const ObjectArray& objects, const NameTable& names,
                     const Landmarks& known) {
    Members members(findings, findings.image, names, known);
    members.structs();
    members.classes();
    members.functions();
    members.properties();
    members.enums();
    measure_object_array_tail(findings, objects.address, known.highest_serial);
}

} // namespace uthunk::engine::discovery
