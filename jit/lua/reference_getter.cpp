// Finds the reference that a field already has. A dispatcher enters this code as it does an accessor, with
// the lua_State in r9 and the top of Lua's stack in r11.

#include "jit/lua/values.hpp"

namespace uthunk::jit {

void find_child(Emitter& a, std::uint64_t key, Label miss) {
    using namespace x86::regs;
    const Label again = a.newLabel();
    a.mov(rcx, key);
    a.lea(rax, at(r8, lua_layout::user_value(link::children)));
    a.bind(again);
    a.cmp(tag_of(slot_at(rax, 0)), lua_layout::tag::userdata);
    a.jne(miss);
    a.mov(rdx, slot_at(rax, 0));
    a.lea(rax, at(rdx, lua_layout::user_value(link::sibling)));
    a.cmp(view_member(rdx, offsetof(ViewRef, key)), rcx);
    a.jne(again);
}

Assembly assemble_reference_getter(const LuaWorld& world, Subject subject, const plan::Type& type,
                                   plan::Place place) {
    using namespace x86::regs;
    Emitter a(world.abi, false);
    const Label fallback = a.cold([&a, &world, subject] {
        a.mov(a.argument(0), r9);
        a.jump_to_function(
            Symbol(subject == Subject::object ? world.helpers->index_object : world.helpers->index_view,
                   "the generic path"));
    });
    a.mov(r8, slot_at(r11, -2));
    find_child(a, key_of(place), fallback);
    if (subject == Subject::view) {
        // A proxy may still have the references of an earlier call.
        a.mov(eax, view_member(r8, offsetof(ViewRef, expected), 4));
        a.cmp(eax, view_member(rdx, offsetof(ViewRef, expected), 4));
        a.jne(fallback);
    }
    a.mov(slot_at(r11, -1), rdx);
    a.mov(tag_of(slot_at(r11, -1)), lua_layout::tag::userdata);
    a.mov(eax, 1);
    a.ret();
    return a.finish("getter", type.name);
}

} // namespace uthunk::jit
