#include "jit/lua/values.hpp"

#include "engine/flags.hpp"
#include "jit/engine/liveness.hpp"

#include <algorithm>

namespace uthunk::jit {
namespace {

using namespace x86::regs;
using plan::Kind;
namespace tag = lua_layout::tag;

bool is_only_bytes(const plan::Type& type) {
    return type.plain && !type.holds_objects;
}

// A struct that holds arrays of itself is left to the generic path, which limits the depth.
bool is_compiled_within(const plan::Type& type, std::vector<const plan::Struct*>& outer) {
    if (plan::is_sequence(type.kind)) {
        return is_compiled_within(*type.element, outer);
    }
    if (type.kind != Kind::structure || std::ranges::find(outer, type.structure) != outer.end()) {
        return plan::is_scalar(type.kind) || plan::has_routines(type.kind);
    }
    outer.push_back(type.structure);
    const bool all = std::ranges::all_of(type.structure->fields, [&](const plan::Field& field) {
        return !field.type.convertible() || is_compiled_within(field.type, outer);
    });
    outer.pop_back();
    return all;
}

// As engine::load_name, into rcx. Destroys rax.
void load_name(Emitter& a, const engine::Layout::Names& names, const Mem& value) {
    if (!names.preserves_case()) {
        a.mov(rcx, at(value, 0));
        return;
    }
    a.mov(eax, at(value, names.number, 4));
    a.mov(ecx, at(value, names.id, 4));
    a.shl(rax, 32);
    a.or_(rcx, rax);
}

// As engine::store_name, from rax. Destroys rcx and rdx.
void store_name(Emitter& a, const engine::Layout::Names& names, const Mem& value) {
    if (!names.preserves_case()) {
        a.mov(at(value, 0), rax);
        return;
    }
    a.mov(at(value, names.id, 4), eax);
    a.mov(ecx, eax);
    a.shr(ecx, engine::name_block_shift);
    a.load(rdx, Symbol(names.blocks, "the name pool's blocks"));
    a.mov(rdx, x86::qword_ptr(rdx, rcx, 3));
    a.movzx(ecx, ax);
    a.mov(ecx, x86::dword_ptr(rdx, rcx, 2));
    a.mov(at(value, 0, 4), ecx);
    a.shr(rax, 32);
    a.mov(at(value, names.number, 4), eax);
}

} // namespace

bool is_compiled(const plan::Type& type) {
    std::vector<const plan::Struct*> outer;
    return is_compiled_within(type, outer);
}

void LuaValues::guard_userdata(const Mem& slot, const Gp& userdata, const void* metatable, const char* name,
                               Label fail) const {
    a.cmp(tag_of(slot), tag::userdata);
    a.jne(fail);
    a.mov(userdata, at(slot, 0));
    a.load(rcx, Symbol(metatable, name));
    a.cmp(at(userdata, lua_layout::userdata_metatable), rcx);
    a.jne(fail);
}

void LuaValues::guard_object(const Mem& slot, const plan::ClassTest& test, Label fail) const {
    const engine::Layout& layout = *world_.layout;
    guard_userdata(slot, rax, world_.object_metatable, "the metatable of objects", fail);
    guard_alive(a, layout, object_member(rax, offsetof(ObjectRef, handle)), fail);
    if (test.depth != 0) {
        a.mov(rdx, at(rcx, layout.object.type));
        guard_class(a, layout, test, rdx, r8, fail);
    }
}

void LuaValues::guard_view(const Mem& slot, Label fail) const {
    guard_userdata(slot, rdx, world_.view_metatable, "the metatable of struct references", fail);
    a.mov(rax, view_member(rdx, offsetof(ViewRef, stamp)));
    a.mov(eax, at(rax, 0, 4));
    a.cmp(eax, view_member(rdx, offsetof(ViewRef, expected), 4));
    a.jne(fail);
    if (const engine::Layout& layout = *world_.layout; layout.marks.objects != nullptr) {
        const Label current = a.newLabel();
        a.cmp(view_member(rdx, offsetof(ViewRef, root), 1), Root::object);
        a.jne(current);
        a.mov(rax, view_member(rdx, offsetof(ViewRef, stamp)));
        a.sub(rax, layout.item.serial);
        guard_up_to_date(a, layout, rax, rcx, fail);
        a.bind(current);
    }
}

void LuaValues::guard_view_of(const plan::Struct& type, const Mem& slot, Label fail) const {
    guard_view(slot, fail);
    a.load(rax, Symbol(&type, type.name.c_str()));
    a.cmp(view_member(rdx, offsetof(ViewRef, type)), rax);
    a.jne(fail);
}

void LuaValues::probe(Label miss) const {
    const Label again = a.newLabel();
    const Mem entry = x86::qword_ptr(r8, rax);
    a.imul(rax, rcx, AddressTable::multiplier);
    a.shr(rax, AddressTable::shift);
    a.mov(r8, at(rdx, offsetof(AddressTable, entries)));
    a.bind(again);
    a.and_(eax, at(rdx, offsetof(AddressTable, offset_mask), 4));
    a.cmp(entry, rcx);
    a.jne(a.cold([&a = a, entry, again, miss] {
        a.cmp(entry, 0);
        a.je(miss);
        a.add(eax, sizeof(AddressTable::Entry));
        a.jmp(again);
    }));
    a.mov(rax, at(entry, offsetof(AddressTable::Entry, value)));
}

void LuaValues::read_float(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const {
    const Label converted = a.newLabel();
    a.cmp(tag_of(slot), tag::number);
    a.jne(a.cold([&a = a, slot, converted, fail] {
        a.cmp(tag_of(slot), tag::integer);
        a.jne(fail);
        a.xorps(xmm0, xmm0);
        a.cvtsi2sd(xmm0, at(slot, 0));
        a.jmp(converted);
    }));
    a.movsd(xmm0, at(slot, 0));
    a.bind(converted);
    if (type.kind == Kind::float32) {
        a.cvtsd2ss(xmm0, xmm0);
        a.movss(at(value, 0, 4), xmm0);
    } else {
        a.movsd(at(value, 0), xmm0);
    }
}

void LuaValues::read_integer(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const {
    const Gp low_bits = sized(rax, type.size);
    a.cmp(tag_of(slot), tag::integer);
    a.jne(fail);
    a.mov(rax, at(slot, 0));
    if (plan::has_range(type) && !world_.has_loose_values) {
        if (type.kind == Kind::signed_integer) {
            type.size == 4 ? a.movsxd(rcx, low_bits) : a.movsx(rcx, low_bits);
        } else {
            type.size == 4 ? a.mov(ecx, low_bits) : a.movzx(ecx, low_bits);
        }
        a.cmp(rax, rcx);
        a.jne(fail);
    }
    a.mov(at(value, 0, type.size), low_bits);
}

void LuaValues::read_bool(const plan::Type& type, const Mem& slot, const Mem& value) const {
    const Mem byte = at(value, type.byte_offset, 1);
    a.mov(eax, tag::is_false);
    a.cmp(al, tag_of(slot)); // only nil's tag is lower
    a.sbb(eax, eax);
    a.and_(eax, type.true_bits);
    if (type.whole_word) {
        a.mov(at(value, 0, 4), eax);
        return;
    }
    if (type.mask != 0xFF) {
        a.movzx(ecx, byte);
        a.and_(ecx, ~type.mask & 0xFF);
        a.or_(eax, ecx);
    }
    a.mov(byte, al);
}

// nil, or a live object that the type takes: rcx is null or the object.
void LuaValues::guard_reference(const plan::Type& type, const Mem& slot, Label fail) const {
    const Label found = a.newLabel();
    a.xor_(ecx, ecx);
    a.cmp(tag_of(slot), tag::nil);
    a.je(found);
    guard_object(slot, type.object_class, fail);
    if (type.base_class.depth != 0) {
        a.mov(rdx, rcx);
        guard_class(a, *world_.layout, type.base_class, rdx, r8, fail);
    }
    a.bind(found);
}

void LuaValues::read_name(const Mem& value, Label miss) const {
    a.load(rdx, Symbol(&world_.names_by_string, "the names seen so far"));
    probe(miss);
    a.not_(rax);
    store_name(a, world_.layout->names, value);
}

void LuaValues::find_name(const Mem& value, Label miss) const {
    load_name(a, world_.layout->names, value);
    a.not_(rcx);
    a.load(rdx, Symbol(&world_.strings_by_name, "the names seen so far"));
    probe(miss);
}

void LuaValues::read_scalar(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const {
    switch (type.kind) {
    case Kind::float32:
    case Kind::float64:
        return read_float(type, slot, value, fail);
    case Kind::boolean:
        return read_bool(type, slot, value);
    case Kind::object:
        guard_reference(type, slot, fail);
        a.mov(at(value, 0), rcx);
        return;
    case Kind::name:
        a.cmp(tag_of(slot), tag::short_string);
        a.jne(fail);
        a.mov(rcx, at(slot, 0));
        return read_name(value, fail);
    default:
        return read_integer(type, slot, value, fail);
    }
}

void LuaValues::write_integer(const plan::Type& type, const Mem& value, const Mem& slot) const {
    const Mem source = at(value, 0, type.size);
    if (type.size == 8) {
        a.mov(rax, source);
    } else if (type.kind == Kind::signed_integer) {
        type.size == 4 ? a.movsxd(rax, source) : a.movsx(rax, source);
    } else {
        type.size == 4 ? a.mov(eax, source) : a.movzx(eax, source);
    }
    a.mov(at(slot, 0), rax);
    a.mov(tag_of(slot), tag::integer);
}

void LuaValues::write_object(const Mem& value, const Mem& slot, Label uncached) const {
    const Label done = a.newLabel();
    a.mov(rcx, at(value, 0));
    a.test(rcx, rcx);
    a.jz(a.cold([&a = a, slot, done] {
        a.mov(tag_of(slot), tag::nil);
        a.jmp(done);
    }));
    find_object(uncached);
    a.mov(at(slot, 0), rax);
    a.mov(tag_of(slot), tag::userdata);
    a.bind(done);
}

void LuaValues::find_object(Label uncached) const {
    const engine::Layout& layout = *world_.layout;
    a.mov(edx, at(rcx, layout.object.index, 4));
    a.load(rax, Symbol(&world_.objects, "the references made so far"));
    a.cmp(edx, at(rax, offsetof(LuaWorld::Objects, count), 4));
    a.jae(uncached);
    a.mov(rax, at(rax, offsetof(LuaWorld::Objects, references)));
    a.mov(rax, x86::qword_ptr(rax, rdx, 3));
    a.test(rax, rax);
    a.jz(uncached);
    a.mov(rdx, at(rax, offsetof(ObjectRef, handle.item)));
    a.mov(edx, at(rdx, layout.item.serial, 4));
    a.cmp(edx, at(rax, offsetof(ObjectRef, handle.serial), 4));
    a.jne(uncached);
    if (layout.marks.objects != nullptr) {
        // The object is live, so it is the slot's if it is the one that was marked.
        a.mov(rdx, at(rax, offsetof(ObjectRef, handle.item)));
        a.cmp(rcx, at(rdx, offsetof(engine::MarkedSlot, object)));
        a.jne(uncached);
        a.mov(rdx, at(rdx, offsetof(engine::MarkedSlot, type)));
        a.cmp(rdx, at(rcx, layout.object.type));
        a.jne(uncached);
        guard_mark(a, layout, rcx, uncached);
    }
    a.sub(rax, lua_layout::userdata_payload(link::in_object));
}

void LuaValues::write_scalar(const plan::Type& type, const Mem& value, const Mem& slot,
                             Label uncached) const {
    switch (type.kind) {
    case Kind::float32:
    case Kind::float64:
        if (type.kind == Kind::float32) {
            a.movss(xmm0, at(value, 0, 4));
            a.cvtss2sd(xmm0, xmm0);
        } else {
            a.movsd(xmm0, at(value, 0));
        }
        a.movsd(at(slot, 0), xmm0);
        a.mov(tag_of(slot), tag::number);
        return;
    case Kind::boolean:
        a.mov(eax, tag::is_false);
        a.mov(ecx, tag::is_true);
        type.whole_word ? a.cmp(at(value, 0, 4), 0) : a.test(at(value, type.byte_offset, 1), type.mask);
        a.cmovnz(eax, ecx);
        a.mov(tag_of(slot), al);
        return;
    case Kind::object:
        return write_object(value, slot, uncached);
    case Kind::name:
        find_name(value, uncached);
        a.mov(at(slot, 0), rax);
        a.mov(tag_of(slot), tag::short_string);
        return;
    default:
        return write_integer(type, value, slot);
    }
}

void LuaValues::write_constant(lua_layout::Value constant, const char* name, const Mem& slot) const {
    if (constant.tag != tag::nil) {
        a.store(slot, Symbol(constant.payload, name));
    }
    a.mov(tag_of(slot), constant.tag);
}

void LuaValues::read_text(decltype(KindRoutines::store_text) store, const Mem& slot, const Mem& value,
                          Label fail) const {
    a.movzx(eax, tag_of(slot));
    a.and_(eax, tag::type_bits);
    a.cmp(eax, tag::any_string);
    a.jne(fail);
    a.call_function(Symbol(store, "convert from UTF-8"),
                    {Argument::address_of(slot), Argument::address_of(value)});
    a.test(al, al);
    a.jz(fail);
}

void LuaValues::read_table(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const {
    a.mov(r11, at(slot, 0));
    a.load(r10,
           Symbol(&helpers().codec_of(world_.main_thread, type)->read, "the type's compiled table reader"));
    a.call_function(at(r10, 0), {rbx, r11, Argument::address_of(value), Symbol(&type, type.name.c_str())});
    a.test(al, al);
    a.jz(fail);
}

void LuaValues::read_struct(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const {
    const Label done = a.newLabel();
    const Label table = a.newLabel();
    a.cmp(tag_of(slot), tag::table);
    a.je(table);
    guard_view_of(*type.structure, slot, fail);
    if (is_only_bytes(type)) {
        a.mov(rdx, view_member(rdx, offsetof(ViewRef, data)));
        a.copy_bytes(value, at(rdx, 0), type.size);
    } else {
        a.lea(r10, view_member(rdx, 0));
        a.call_function(Symbol(helpers().copy_from_view, "copy a struct"),
                        {r10, Argument::address_of(value), Symbol(&type, type.name.c_str())});
        a.test(al, al);
        a.jz(fail);
    }
    a.jmp(done);
    a.bind(table);
    read_table(type, slot, value, fail);
    a.bind(done);
}

void LuaValues::read(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const {
    if (plan::is_scalar(type.kind)) {
        read_scalar(type, slot, value, fail);
    } else if (plan::is_text(type.kind)) {
        read_text(helpers().routines_of(type.kind).store_text, slot, value, fail);
    } else if (plan::refers_to_object(type.kind)) {
        guard_reference(type, slot, fail);
        a.mov(r10, rcx);
        a.call_function(Symbol(helpers().routines_of(type.kind).store_object, "refer to the object"),
                        {r10, Argument::address_of(value)});
    } else if (type.kind == Kind::structure) {
        read_struct(type, slot, value, fail);
    } else {
        a.cmp(tag_of(slot), tag::table);
        a.jne(fail);
        read_table(type, slot, value, fail);
    }
}

// The new value is in the slot at r11, which was the top.
void LuaValues::commit_push() const {
    a.add(r11, lua_layout::slot_size);
    a.mov(at(rbx, lua_layout::state_top), r11);
}

void LuaValues::push_constant(lua_layout::Value constant, const char* name) const {
    a.mov(r11, at(rbx, lua_layout::state_top));
    write_constant(constant, name, slot_at(r11, 0));
    commit_push();
}

void LuaValues::push_scalar(const plan::Type& type, const Mem& value) const {
    const Label done = a.newLabel();
    Label uncached;
    if (type.kind == Kind::object || type.kind == Kind::name) {
        uncached = a.cold([&a = a, &helpers = helpers(), kind = type.kind, value, done] {
            if (kind == Kind::object) {
                a.call_function(Symbol(helpers.push_object, "make the object's reference"),
                                {rbx, at(value, 0)});
            } else {
                a.call_function(Symbol(helpers.push_name, "read a new name"),
                                {rbx, Argument::address_of(value)});
            }
            a.jmp(done);
        });
    }
    a.mov(r11, at(rbx, lua_layout::state_top));
    write_scalar(type, value, slot_at(r11, 0), uncached);
    commit_push();
    a.bind(done);
}

void LuaValues::push(const plan::Type& type, const Mem& value) const {
    if (plan::is_scalar(type.kind)) {
        push_scalar(type, value);
    } else if (plan::has_routines(type.kind)) {
        a.call_function(Symbol(helpers().routines_of(type.kind).push,
                               plan::is_text(type.kind) ? "convert to UTF-8" : "find the object"),
                        {rbx, Argument::address_of(value)});
    } else {
        a.load(r10, Symbol(&helpers().codec_of(world_.main_thread, type)->push,
                           "the type's compiled table maker"));
        a.call_function(at(r10, 0), {rbx, Argument::address_of(value), Symbol(&type, type.name.c_str())});
    }
}

void LuaValues::push_filled(const plan::Type& type, const Mem& value, const Mem& slot,
                            Label otherwise) const {
    guard_view_of(*type.structure, slot, otherwise);
    a.cmp(view_member(rdx, offsetof(ViewRef, root), 1), Root::owned);
    a.jne(otherwise);
    a.mov(r11, at(rbx, lua_layout::state_top));
    a.mov(slot_at(r11, 0), rdx);
    a.mov(tag_of(slot_at(r11, 0)), tag::userdata);
    commit_push();
    if (is_only_bytes(type)) {
        a.mov(rdx, view_member(rdx, offsetof(ViewRef, data)));
        a.copy_bytes(at(rdx, 0), value, type.size);
    } else {
        a.lea(r10, view_member(rdx, 0));
        a.call_function(Symbol(helpers().copy_to_view, "copy a struct"),
                        {rbx, r10, Argument::address_of(value), Symbol(&type, type.name.c_str())});
    }
}

} // namespace uthunk::jit
