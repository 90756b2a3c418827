#pragma once

#include "jit/lua/thunks.hpp"
#include "jit/x64/emitter.hpp"

namespace uthunk::jit {

inline Mem slot_at(const Gp& base, std::int64_t index) {
    return at(base, index * lua_layout::slot_size);
}

inline Mem tag_of(const Mem& slot) {
    return at(slot, lua_layout::slot_tag, 1);
}

// A member of the ObjectRef or ViewRef of the userdata in that register.
inline Mem object_member(const Gp& userdata, std::size_t offset, std::uint32_t size = 8) {
    return at(userdata, lua_layout::userdata_payload(link::in_object) + static_cast<std::int64_t>(offset),
              size);
}

inline Mem view_member(const Gp& userdata, std::size_t offset, std::uint32_t size = 8) {
    return at(userdata, lua_layout::userdata_payload(link::in_view) + static_cast<std::int64_t>(offset),
              size);
}

// Looks for the field with that key among the references of the userdata in r8: rdx is its userdata. Destroys
// rax and rcx.
void find_child(Emitter& a, std::uint64_t key, Label miss);

struct LuaCallback;

// Gives the callback's next proxy the HookCall at `call`, and leaves its ViewRef in `proxy`. Destroys rax and
// rcx.
void lend_proxy(Emitter& a, const LuaCallback& callback, const Gp& proxy, const Argument& call, Label taken);

// Emits the conversions between Lua values and engine values.
class LuaValues {
public:
    LuaValues(Emitter& emitter, const LuaWorld& world) : a(emitter), world_(world) {}

    // These call nothing, and destroy only rax, rcx, rdx, r8 and xmm0, which no operand may depend on.
    // Where they leave for the label, they have written nothing.

    // A live object: rax is the userdata and rcx the object.
    void guard_object(const Mem& slot, const plan::ClassTest& test, Label fail) const;
    // A valid view: rdx is the userdata.
    void guard_view(const Mem& slot, Label fail) const;
    // Looks the key in rcx up in the AddressTable in rdx: rax is the value.
    void probe(Label miss) const;
    // Looks the object in rcx up among the state's references: rax is its userdata.
    void find_object(Label uncached) const;
    // Looks the name up among those seen so far: rax is its string.
    void find_name(const Mem& value, Label miss) const;
    // Takes the short string in rcx.
    void read_name(const Mem& value, Label miss) const;
    void read_scalar(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const;
    void write_scalar(const plan::Type& type, const Mem& value, const Mem& slot, Label uncached) const;
    void write_constant(lua_layout::Value constant, const char* name, const Mem& slot) const;

    // These may call, and take any compiled type, which must outlive the code. They need a frame, the
    // lua_State in rbx, and `value` based on rsp or a saved register.

    // `slot` may be based on r10, r11 or a saved register. Never raises, and runs no Lua.
    void read(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const;
    void read_text(decltype(KindRoutines::store_text) store, const Mem& slot, const Mem& value,
                   Label fail) const;
    // May raise out-of-memory and move the Lua stack.
    void push(const plan::Type& type, const Mem& value) const;
    // If `slot` holds a struct of that type that Lua owns, fills and pushes that.
    void push_filled(const plan::Type& type, const Mem& value, const Mem& slot, Label otherwise) const;
    void push_constant(lua_layout::Value constant, const char* name) const;

private:
    void guard_userdata(const Mem& slot, const Gp& userdata, const void* metatable, const char* name,
                        Label fail) const;
    void guard_view_of(const plan::Struct& type, const Mem& slot, Label fail) const;
    void read_float(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const;
    void read_integer(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const;
    void read_bool(const plan::Type& type, const Mem& slot, const Mem& value) const;
    void guard_reference(const plan::Type& type, const Mem& slot, Label fail) const;
    void read_table(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const;
    void read_struct(const plan::Type& type, const Mem& slot, const Mem& value, Label fail) const;
    void write_integer(const plan::Type& type, const Mem& value, const Mem& slot) const;
    void write_object(const Mem& value, const Mem& slot, Label uncached) const;
    void push_scalar(const plan::Type& type, const Mem& value) const;
    void commit_push() const;
    [[nodiscard]] const LuaHelpers& helpers() const { return *world_.helpers; }

    Emitter& a;
    const LuaWorld& world_;
};

} // namespace uthunk::jit
