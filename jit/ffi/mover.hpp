#pragma once

// What the FFI's stubs are made of.

#include "jit/ffi/records.hpp"
#include "jit/lua/values.hpp"

namespace uthunk::jit {

inline constexpr int cdata_type = lua_layout::userdata_payload(0) + offsetof(CDataHead, type);
inline constexpr int cdata_word = lua_layout::userdata_payload(0) + offsetof(CDataHead, word);

// A word of the running thread's own block.
Mem thread_word(std::int32_t offset, std::uint32_t size);
// Between the thread's errno and last error, and their copies in the CState at `state`. Both destroy r10 and
// `through`.
void save_error_codes(Emitter& a, const Gp& state, const Gp& through);
void restore_error_codes(Emitter& a, const Gp& state, const Gp& through);
// The register whose copy is at that offset of CRegisters.
Gp general_at(int place);
x86::Xmm vector_at(int place);
// Eight bytes, between memory and such a register. They do nothing for no_register.
void load_register(Emitter& a, int place, const Mem& from);
void store_register(Emitter& a, const Mem& to, int place);

// Moves values between Lua's stack and C. A read jumps to `refusal` for a value that it does not expect.
class Mover : public Emitter {
public:
    Mover() : Emitter(host_abi, false) {}
    // This one also reads an integer from a box, where the state has those.
    explicit Mover(const CState& state) : Emitter(host_abi, false), takes_boxes_(state.boxes_integers) {}

    void extend(const Gp& to, const asmjit::Operand& from, CKind kind);
    void read_integer(const Gp& to, const Mem& slot, CKind kind);
    void read_float(const x86::Xmm& to, const Mem& slot, CKind kind);
    // Leaves a plain value in rax or xmm0.
    void read_plain(const Mem& slot, CKind kind);
    // Leaves the userdata in r10 and its type in rax.
    void read_cdata(const Mem& slot, const CState& state);
    // Leaves the address in r10, and destroys rax and r11.
    void read_pointer(const Mem& slot, const CParameter& parameter, const CState& state);
    // From rax or xmm0, which it destroys. An unsigned value that needs a box goes to `too_large`.
    void write_plain(const Mem& slot, CKind kind, const Label& too_large);
    void load_plain(const Mem& from, CKind kind);
    void store_plain(const Mem& to, CKind kind);
    void copy_word(const Mem& to, const Mem& from, const Gp& through);
    // For frameless code that keeps the lua_State in r9.
    void refuse_to(CLuaFunction generic_path);

    Label refusal;

private:
    void read_box(const Gp& to, const Mem& slot, CKind kind);

    bool takes_boxes_ = false;
};

} // namespace uthunk::jit
