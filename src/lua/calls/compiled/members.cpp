// `object.Key`, and the same on a struct reference, a hook's args or a struct's copy.

#include "plan/members.hpp"
#include "base/letter_case.hpp"
#include "jit/lua/values.hpp"
#include "lua/calls/compiled/engine_ir.hpp"
#include "lua/values/tables.hpp"
#include "lua/values/views.hpp"
#include "plan/authored_names.hpp"

#include <algorithm>

namespace uthunk::lua {
namespace {

using ir::Memory;
using ir::Ref;
using ir::Value;
using ir::Width;

constexpr int saving_of_member = 22; // in nanoseconds

const char* const other_type = "a value is of another class or struct than before";

const Member* member_in(const MemberTable& table, const TString* key) {
    return static_cast<const Member*>(table.find(reinterpret_cast<std::uint64_t>(key)));
}

TValue value_of_member(const Member& member) {
    return {{.p = const_cast<void*>(member.constant.payload)}, member.constant.tag};
}

// Null if the reference has expired, or if objects in it may have to be cleared before they are read.
std::byte* open_for_code(const View* view) {
    try {
        std::byte* data = open_view(*view);
        return view->type != nullptr && view->type->holds_objects && home_of(*view).root == Root::owned
                   ? nullptr
                   : data;
    } catch (const Error&) {
        return nullptr;
    }
}

// If memory runs out the answer is no, and the lookup that follows exits.
std::uint64_t lacks_member(Absences::value_type* absence, const jit::AddressTable* members) noexcept {
    auto& [name, by_class] = *absence;
    const MemberTable& table = table_of(members);
    try {
        auto known = by_class.find(table.type.serial);
        if (known == by_class.end()) {
            const plan::Member found = plan::find_member(engine::Class(table.reflection()), name);
            known = by_class.emplace(table.type.serial, std::holds_alternative<std::monostate>(found)).first;
        }
        return known->second ? 1 : 0;
    } catch (const std::exception&) {
        return 0;
    }
}

} // namespace

// What has members, with its memory.
struct EngineIr::Holder {
    Value value;
    Ref data;
    const MemberTable* members; // null for an object of one of several classes
    std::optional<jit::Root> root;
    bool is_object = false;
};

// Branches over the shapes of a struct reference.
std::optional<ReferenceShape> EngineIr::choose_shape(Value value) {
    if (value.seen == nullptr) {
        return std::nullopt;
    }
    std::vector<ReferenceShape> shapes;
    for (const void* word : value.seen->shapes.front().of(ir::Type::userdata)) {
        const ReferenceShape shape = ReferenceShape::from(word);
        if (shape.members == nullptr || shape.members->subject() != jit::Subject::view) {
            continue;
        }
        const auto same = std::ranges::find(shapes, shape.members, &ReferenceShape::members);
        same != shapes.end() ? void(same->moves = true) : shapes.push_back(shape);
    }
    const Ref members =
        t.load(Width::i64, t.make(value).payload, view_payload + offsetof(ViewRef, members), Memory::fixed);
    for (const ReferenceShape& shape : shapes) {
        const ir::Condition is_it =
            t.equals(members, t.address(static_cast<const jit::AddressTable*>(shape.members)));
        if (&shape == &shapes.back() && value.seen->shapes.front().overflowed.empty()) {
            t.guard(is_it, other_type);
        }
        if (t.branch(is_it)) {
            return shape;
        }
    }
    return std::nullopt;
}

std::optional<EngineIr::Holder> EngineIr::open_struct(Value value) {
    if (const MemberTable* members = members_of_args(value)) {
        return Holder{value, t.unmade(value)->fields[0].value.payload, members, jit::Root::hook};
    }
    if (const std::optional<Place> place = place_of(value)) {
        return Holder{value, place->address, &members_of(state_, *place->type.structure), place->root};
    }
    const std::optional<ReferenceShape> shape = choose_shape(value);
    if (!shape) {
        return std::nullopt;
    }
    static const char* const expired = "a reference is no longer valid, or has to be looked after";
    const Ref view = t.offset_by(t.make(value).payload, view_payload);
    const plan::Struct* type = shape->members->structure;
    const std::optional<jit::Root> root = type == nullptr ? std::optional(jit::Root::hook) : std::nullopt;
    if (shape->moves || layout_.marks.objects != nullptr) {
        const Ref data =
            t.compute(jit::Symbol(open_for_code, "find its memory"), view, Ref::none, Memory::until_call);
        t.guard(!t.equals(data, 0), expired);
        return Holder{value, data, shape->members, root};
    }
    const Ref expected = t.load(Width::i32, view, offsetof(ViewRef, expected), Memory::until_call);
    const Ref stamp = t.load(Width::i64, view, offsetof(ViewRef, stamp), Memory::until_call);
    t.guard(t.equals(t.load(Width::i32, stamp, 0, Memory::until_call), expected), expired);
    if (type != nullptr && type->holds_objects) {
        t.guard(!t.equals(t.load(Width::u8, view, offsetof(ViewRef, root), Memory::until_call),
                          static_cast<int>(Root::owned)),
                expired);
    }
    return Holder{value, t.load(Width::i64, view, offsetof(ViewRef, data), Memory::until_call),
                  shape->members, root};
}

std::optional<EngineIr::Holder> EngineIr::open(Value value, jit::Subject subject) {
    value = t.typed(value);
    if (subject == jit::Subject::view) {
        const auto wanted = std::optional(static_cast<const Table*>(state_.world.view_metatable));
        return value.is(ir::Type::userdata) && t.metatable_of(value) == wanted ? open_struct(value)
                                                                               : std::nullopt;
    }
    if (!is_object(value)) {
        return std::nullopt;
    }
    const Ref data = live_object(value);
    if (known_class(value) == nullptr && value.seen != nullptr && value.seen->shapes.front().added == 1 &&
        value.seen->shapes.front().list.front().pointer != nullptr) {
        const MemberTable* only =
            ReferenceShape::from(value.seen->shapes.front().list.front().pointer).members;
        t.guard(t.equals(members_of_object(value), t.address(static_cast<const jit::AddressTable*>(only))),
                other_type);
    }
    return Holder{value, data, known_class(value), jit::Root::object, true};
}

// The memory of a reference to that struct, or to one derived from it.
std::optional<Ref> EngineIr::struct_memory(Value value, const plan::Struct& type) {
    const std::optional<Holder> holder = open(value, jit::Subject::view);
    const plan::Struct* given = holder ? holder->members->structure : nullptr;
    while (given != nullptr && given != &type) {
        given = given->super;
    }
    return holder && given != nullptr ? std::optional(holder->data) : std::nullopt;
}

// For a member that is no field it gives nothing, and puts the function into `other`.
std::optional<EngineIr::Place> EngineIr::find_field(const Holder& holder, const TString* key, Value& other) {
    const Member* member = holder.members != nullptr ? member_in(*holder.members, key) : nullptr;
    Ref found = t.address(member);
    if (holder.members == nullptr && holder.value.seen != nullptr) {
        // Any class will do that has the same member as one that has been seen.
        const auto emit = [&world = state_.world](const ir::NativeSite& site) {
            site.a.load(jit::x86::rdx, site.operands[0]);
            site.a.load(jit::x86::rcx, site.operands[1]);
            jit::LuaValues(site.a, world).probe(site.fail);
            site.a.mov(jit::x86::rcx, jit::x86::rax);
        };
        found = t.native({"the class's member", nullptr, emit}, 0, members_of_object(holder.value),
                         t.object(key), Memory::until_call, "a class is met for the first time");
        const Ref declarer = t.load(Width::i32, found, offsetof(jit::Member, declarer), Memory::until_call);
        std::vector<const Member*> seen;
        for (const void* word : holder.value.seen->shapes.front().of(ir::Type::userdata)) {
            const MemberTable* table = ReferenceShape::from(word).members;
            const Member* its = table != nullptr && table->subject() == jit::Subject::object
                                    ? member_in(*table, key)
                                    : nullptr;
            if (its != nullptr && std::ranges::count(seen, its->declarer, &Member::declarer) == 0) {
                seen.push_back(its);
            }
        }
        for (auto next = seen.begin(); next != seen.end() && member == nullptr; ++next) {
            if (*next == seen.back()) {
                t.guard(t.equals(declarer, (*next)->declarer), other_type);
            }
            member = t.branch(t.equals(declarer, (*next)->declarer)) ? *next : nullptr;
        }
        if (member != nullptr && !member->field && !member->depends_on_state) {
            constexpr auto constant = static_cast<std::int64_t>(offsetof(jit::Member, constant));
            other = t.expect(t.read_value(found, constant, Memory::until_call), ir::Type::c_closure);
            return std::nullopt;
        }
    }
    if (member == nullptr || !member->field) {
        if (member != nullptr && member->constant.tag != jit::lua_layout::tag::nil) {
            other = t.constant(value_of_member(*member));
        }
        return std::nullopt;
    }
    const plan::Place place = member->place;
    const Ref container = place.pointer_offset == plan::Place::direct
                              ? holder.data
                              : t.load(Width::i64, holder.data, place.pointer_offset, Memory::until_call);
    const std::ptrdiff_t type_offset =
        reinterpret_cast<const std::byte*>(&member->field->type) - reinterpret_cast<const std::byte*>(member);
    return Place{member->field->type,
                 t.offset_by(container, place.offset),
                 holder.value,
                 t.offset_by(found, type_offset),
                 t.integer(static_cast<std::int64_t>(jit::key_of(place))),
                 holder.root,
                 holder.is_object};
}

// Whether the object's class lacks that member. It branches only if one that was seen here does.
bool EngineIr::is_absent(const Holder& object, const TString* key) {
    const auto absence = [&] {
        return &*state_.members->absences.try_emplace(base::lower_case({getstr(key), key->shrlen})).first;
    };
    const auto lacks_it = [&](const void* shape) {
        const MemberTable* table = ReferenceShape::from(shape).members;
        return table != nullptr && table->subject() == jit::Subject::object &&
               member_in(*table, key) == nullptr && engine::exists(table->type) &&
               lacks_member(absence(), table) != 0;
    };
    if (object.members != nullptr) {
        return lacks_it(object.members);
    }
    if (object.value.seen == nullptr ||
        std::ranges::none_of(object.value.seen->shapes.front().of(ir::Type::userdata), lacks_it)) {
        return false;
    }
    const Ref lacks = t.compute(jit::Symbol(lacks_member, "whether the class lacks it"), t.address(absence()),
                                members_of_object(object.value), Memory::until_call);
    return !t.branch(t.equals(lacks, 0));
}

bool EngineIr::index(ir::Call& call, jit::Subject subject) {
    const Value self = ir::argument_of(t, call, 0);
    const TString* key = t.known_string(ir::argument_of(t, call, 1));
    if (key == nullptr) {
        return false;
    }
    t.weigh(saving_of_member);
    const auto& methods = state_.members->methods;
    if (const auto method = methods.find({getstr(key), key->shrlen});
        subject == jit::Subject::object && method != methods.end() && is_object(self)) {
        if (method->first != "is_valid") {
            live_object(self);
        }
        return ir::give(call, {t.constant(value_of_member(method->second))});
    }
    const std::optional<Holder> holder = open(self, subject);
    if (holder && holder->is_object && is_absent(*holder, key)) {
        return ir::give(call, {t.value_of(ir::Type::nil)});
    }
    Value function;
    const std::optional<Place> place = holder ? find_field(*holder, key, function) : std::nullopt;
    const std::optional<Value> value = place ? read(*place) : std::nullopt;
    return (value || !function.types.empty()) && ir::give(call, {value.value_or(function)});
}

bool EngineIr::assign(ir::Call& call, jit::Subject subject) {
    const TString* key = t.known_string(ir::argument_of(t, call, 1));
    const std::optional<Holder> holder = key != nullptr ? open(call.arguments[0], subject) : std::nullopt;
    // The generic path checks an event graph's entry point.
    if (!holder || (holder->members != nullptr && holder->members->function &&
                    holder->members->function->is_event_graph)) {
        return false;
    }
    Value function;
    const std::optional<Place> place = find_field(*holder, key, function);
    if (place && place->type.kind == plan::Kind::object) {
        // The generic path has the collector look into a permanent object, or keeps handles for what Lua
        // owns.
        if (holder->is_object) {
            t.guard(!ir::Condition{ir::Test::less,
                                   t.load(Width::i32, holder->data, layout_.object.index, Memory::fixed),
                                   t.integer(layout_.first_collected_index)},
                    "an object is stored in a permanent one");
        } else if (holder->root != jit::Root::hook) {
            return false;
        }
    }
    t.weigh(saving_of_member);
    return place && write(*place, ir::argument_of(t, call, 2));
}

bool EngineIr::index_copy(ir::Call& call, const jit::StructCodec& codec) {
    const Value table = t.typed(ir::argument_of(t, call, 0));
    const TString* key = t.known_string(ir::argument_of(t, call, 1));
    if (!table.is(ir::Type::table) || key == nullptr) {
        return false;
    }
    const std::size_t number = plan::find_field_number(*codec.type, {getstr(key), key->shrlen});
    if (number == 0 && codec.methods != nullptr) {
        auto* methods = static_cast<Table*>(const_cast<void*>(codec.methods));
        return ir::give(call, {t.constant(*luaH_getshortstr(methods, const_cast<TString*>(key)))});
    }
    const void* spelling = number != 0 ? codec.keys[number - 1].payload : key;
    const auto found = t.raw_get(table, t.value_of(ir::Type::short_string, t.object(spelling)));
    return found && ir::give(call, {*found});
}

bool EngineIr::find_operators(ir::Call& call) {
    const Value value = t.typed(ir::argument_of(t, call, 0));
    const auto metatable =
        value.is(ir::Type::userdata) ? t.metatable_of(value) : std::optional<const Table*>(nullptr);
    if (metatable != std::optional(static_cast<const Table*>(state_.world.view_metatable))) {
        return metatable && ir::give(call, {t.value_of(ir::Type::nil)});
    }
    const plan::Struct* type = nullptr;
    if (const std::optional<Place> place = place_of(value)) {
        type = place->type.structure;
    } else if (const std::optional<ReferenceShape> shape = choose_shape(value)) {
        type = shape->members->structure;
    }
    const jit::StructCodec* codec = type != nullptr ? finished_codec(state_, *type) : nullptr;
    return codec != nullptr &&
           ir::give(call, {codec->methods != nullptr ? t.value_of(ir::Type::table, t.object(codec->metatable))
                                                     : t.value_of(ir::Type::nil)});
}

} // namespace uthunk::lua
