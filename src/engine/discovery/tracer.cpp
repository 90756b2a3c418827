#include "engine/discovery/tracer.hpp"

#include "os/system.hpp"

#include <Zydis/Zydis.h>

#include <array>
#include <bit>
#include <map>
#include <set>
#include <utility>

namespace uthunk::engine::discovery {
namespace {

constexpr int max_instructions = 90000;
constexpr int max_own_instructions = 6000; // of one function, without its callees
// A callee gets this share of what its caller has left, so that a large one cannot starve those after it.
constexpr int callee_share = 3;

// By register number, in the system's calling convention.
#ifdef _WIN32
constexpr std::array<std::size_t, 4> argument_registers{1, 2, 8, 9};
constexpr std::array<std::size_t, 7> volatile_registers{0, 1, 2, 8, 9, 10, 11};
#else
constexpr std::array<std::size_t, 4> argument_registers{7, 6, 2, 1};
constexpr std::array<std::size_t, 9> volatile_registers{0, 1, 2, 6, 7, 8, 9, 10, 11};
#endif
constexpr std::size_t stack_register = 4;

struct Machine {
    std::array<Value, 16> registers;
    std::map<Value, Value> stack; // what was spilled where
    std::optional<Trace::BitTest> last_test;
};

struct Instruction {
    Address address = 0;
    ZydisDecodedInstruction info{};
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};

    [[nodiscard]] Address next() const { return address + info.length; }
};

std::optional<std::size_t> number_of(ZydisRegister reg) {
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    if (ZydisRegisterGetClass(whole) != ZYDIS_REGCLASS_GPR64) {
        return std::nullopt;
    }
    return static_cast<std::size_t>(whole - ZYDIS_REGISTER_RAX);
}

bool is_high_byte(ZydisRegister reg) {
    return reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;
}

class Tracer {
public:
    Tracer(const Image& image, const TraceLimits& limits) : image_(image), limits_(limits) {
        ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    }

    Trace run(Address entry) {
        unknown(); // symbol 0
        Machine machine;
        for (const std::size_t reg : argument_registers) {
            machine.registers[reg] = unknown();
        }
        for (Value& reg : machine.registers) {
            reg = reg.is_constant() ? unknown() : reg;
        }
        stack_symbol_ = machine.registers[stack_register].symbol;
        walk(entry, machine, limits_.call_depth, max_instructions);
        return std::move(trace_);
    }

private:
    // Visits each instruction once, with the values of the first path that reaches it. Returns the
    // global that the function returns, if it is a getter of one.
    std::optional<Value> walk(Address entry, const Machine& initial, int call_depth, int allowance) {
        const int start = decoded_;
        int own_left = std::min(allowance, max_own_instructions);
        std::optional<Value> returned;
        std::set<Address> seen;
        std::vector<std::pair<Address, Machine>> paths{{entry, initial}};
        while (!paths.empty()) {
            auto [address, machine] = std::move(paths.back());
            paths.pop_back();
            Instruction instruction;
            Address last_call = 0; // while only padding has followed it
            while (own_left-- > 0 && decode(address, instruction)) {
                if (instruction.info.mnemonic != ZYDIS_MNEMONIC_NOP &&
                    has_left_function(std::exchange(last_call, 0), address)) {
                    break;
                }
                if (!seen.insert(address).second) {
                    break;
                }
                const ZydisInstructionCategory category = instruction.info.meta.category;
                address = instruction.next();
                if (category == ZYDIS_CATEGORY_COND_BR) {
                    paths.emplace_back(branch_target(instruction, machine), machine);
                } else if (category == ZYDIS_CATEGORY_UNCOND_BR) {
                    address = branch_target(instruction, machine);
                } else if (category == ZYDIS_CATEGORY_CALL) {
                    if (!is_stack_probe(instruction)) {
                        call(branch_target(instruction, machine), machine, call_depth,
                             (allowance - (decoded_ - start)) / callee_share);
                    }
                    last_call = instruction.address;
                } else if (category == ZYDIS_CATEGORY_RET) {
                    const auto source = trace_.source_of(machine.registers[0]);
                    returned = source && source->is_constant() ? machine.registers[0] : returned;
                    break;
                } else if (instruction.info.mnemonic == ZYDIS_MNEMONIC_INT3 ||
                           instruction.info.mnemonic == ZYDIS_MNEMONIC_UD2) {
                    break;
                } else {
                    execute(instruction, machine);
                }
                if (std::ranges::find(limits_.boundaries, address) != limits_.boundaries.end()) {
                    break;
                }
            }
        }
        return returned;
    }

    // A call that never returns may be a function's last instruction.
    static bool has_left_function(Address call, Address next) {
        return call != 0 && os::function_start(call) != os::function_start(next);
    }

    // __chkstk keeps every register, and is followed by `sub rsp, rax`.
    bool is_stack_probe(const Instruction& call) {
        const std::uint8_t* next = code_at(call.next());
        return next[0] == 0x48 &&
               ((next[1] == 0x2B && next[2] == 0xE0) || (next[1] == 0x29 && next[2] == 0xC4));
    }

    // At least one instruction's bytes. Each guarded read is a system call, so it reads ahead.
    const std::uint8_t* code_at(Address address) {
        if (address - window_start_ > window_.size() - ZYDIS_MAX_INSTRUCTION_LENGTH) {
            window_start_ = address;
            if (!os::try_read(address, window_.data(), window_.size())) {
                window_ = {};
                os::try_read(address, window_.data(),
                             std::min(window_.size(), os::page_size - address % os::page_size));
            }
        }
        return &window_[address - window_start_];
    }

    bool decode(Address address, Instruction& out) {
        out.address = address;
        ++decoded_;
        return image_.is_code(address) &&
               ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder_, code_at(address), ZYDIS_MAX_INSTRUCTION_LENGTH,
                                                   &out.info, out.operands.data()));
    }

    // Control Flow Guard sends each indirect call through one pointer, with the target in rax. That leads to
    // a `jmp rax` in the program, or to the system's check, which looks like any other import.
    [[nodiscard]] bool may_dispatch_to_rax(Value target) const {
        if (target.is_constant()) {
            const auto code = peek<std::array<std::uint8_t, 2>>(static_cast<Address>(target.offset));
            return code[0] == 0xFF && code[1] == 0xE0;
        }
        const auto slot = os::is_windows ? trace_.source_of(target) : std::nullopt;
        return slot && slot->is_constant() && !image_.is_writable(static_cast<Address>(slot->offset));
    }

    // 0 for a branch whose target only the running game knows, which is recorded instead.
    Address branch_target(const Instruction& instruction, Machine& machine) {
        const ZydisDecodedOperand& operand = instruction.operands[0];
        if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            return instruction.next() + operand.imm.value.u;
        }
        Value target = read(instruction, operand, machine);
        target = may_dispatch_to_rax(target) ? machine.registers[0] : target;
        if (target.is_constant() && image_.is_code(static_cast<Address>(target.offset))) {
            return static_cast<Address>(target.offset);
        }
        trace_.indirect_calls.push_back({target, machine.registers[argument_registers[0]],
                                         machine.registers[argument_registers[1]], machine.last_test});
        return 0;
    }

    void call(Address target, Machine& machine, int call_depth, int allowance) {
        machine.last_test.reset();
        std::optional<Value> returned;
        if (target != 0 && call_depth > 0) {
            Machine callee = machine;
            callee.registers[stack_register].offset -= 8;
            returned = walk(target, callee, call_depth - 1, allowance);
        }
        for (const std::size_t reg : argument_registers) {
            if (const Value address = machine.registers[reg]; call_depth == limits_.call_depth) {
                note_lent(address, machine);
            }
        }
        for (const std::size_t reg : volatile_registers) {
            machine.registers[reg] = unknown();
        }
        machine.registers[0] = returned.value_or(machine.registers[0]);
    }

    // The callee may have written to a variable whose address it got.
    void note_lent(Value address, Machine& machine) {
        if (!address.is_constant()) {
            machine.stack.erase(address);
            trace_.lent.push_back(address);
        }
    }

    void execute(const Instruction& instruction, Machine& machine) {
        const ZydisDecodedOperand& target = instruction.operands[0];
        const ZydisDecodedOperand& source = instruction.operands[1];
        const auto get = [&](const ZydisDecodedOperand& operand) {
            return read(instruction, operand, machine);
        };
        const auto set = [&](Value value) { write(instruction, target, value, machine); };
        const bool immediate = source.type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
        Value& stack_pointer = machine.registers[stack_register];

        for (const ZydisDecodedOperand* operand : {&target, &source}) {
            if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                instruction.info.mnemonic != ZYDIS_MNEMONIC_NOP &&
                (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0) {
                trace_.reads.push_back(address_of(instruction, *operand, machine));
            }
        }
        switch (instruction.info.mnemonic) {
        case ZYDIS_MNEMONIC_MOV:
        case ZYDIS_MNEMONIC_MOVZX:
        case ZYDIS_MNEMONIC_MOVSXD:
            return set(note_constant(get(source)));
        case ZYDIS_MNEMONIC_LEA:
            return set(note_constant(address_of(instruction, source, machine)));
        case ZYDIS_MNEMONIC_INC:
            return set(get(target).plus(1));
        case ZYDIS_MNEMONIC_ADD:
            return set(immediate ? get(target).plus(source.imm.value.s) : unknown());
        case ZYDIS_MNEMONIC_SUB:
            return set(immediate ? get(target).plus(-source.imm.value.s) : unknown());
        case ZYDIS_MNEMONIC_PUSH:
            machine.stack[stack_pointer.plus(-8)] = get(target);
            stack_pointer = stack_pointer.plus(-8);
            return;
        case ZYDIS_MNEMONIC_POP:
            stack_pointer = stack_pointer.plus(8);
            return set(load(stack_pointer.plus(-8), machine));
        case ZYDIS_MNEMONIC_SHR:
        case ZYDIS_MNEMONIC_SAR:
            return set(immediate ? bits_of(get(target), static_cast<unsigned>(source.imm.value.u))
                                 : unknown());
        case ZYDIS_MNEMONIC_NOT:
        case ZYDIS_MNEMONIC_BTS:
            return set(bits_of(get(target), 0));
        case ZYDIS_MNEMONIC_OR:
            return set(bits_of(get(get(target).is_constant() ? source : target), 0));
        case ZYDIS_MNEMONIC_TEST:
        case ZYDIS_MNEMONIC_AND:
            note_test(target, get(target), get(source), machine);
            note_test(source, get(source), get(target), machine);
            break;
        case ZYDIS_MNEMONIC_BT:
            if (const Value bit = get(source); bit.is_constant()) {
                note_test(target, get(target), {0, static_cast<std::int64_t>(1ULL << (bit.offset & 63))},
                          machine);
            }
            break;
        default:
            break;
        }
        for (const ZydisDecodedOperand& operand :
             std::span(instruction.operands).first(instruction.info.operand_count)) {
            if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) {
                write(instruction, operand, unknown(), machine);
            }
        }
    }

    Value note_constant(Value value) {
        if (value.is_constant()) {
            trace_.constants.push_back(static_cast<Address>(value.offset));
        }
        return value;
    }

    // Null unless the value is what was loaded from somewhere, or some of its bits.
    [[nodiscard]] const Trace::Symbol* origin_of(Value value) const {
        const Trace::Symbol& origin = trace_.symbols[value.symbol];
        const bool was_loaded =
            origin.kind == Trace::Symbol::Kind::load || origin.kind == Trace::Symbol::Kind::bits;
        return was_loaded && value.offset == 0 ? &origin : nullptr;
    }

    Value bits_of(Value value, unsigned shift) {
        const Trace::Symbol* origin = origin_of(value);
        return origin != nullptr ? symbol(Trace::Symbol::Kind::bits, origin->operand, origin->shift + shift)
                                 : unknown();
    }

    void note_test(const ZydisDecodedOperand& operand, Value value, Value mask, Machine& machine) {
        const Trace::Symbol* origin = origin_of(value);
        if (origin == nullptr) {
            return;
        }
        if (const Trace::Symbol* loaded_mask = origin_of(mask)) {
            trace_.mask_tests.push_back({origin->operand, load(loaded_mask->operand, machine)});
        } else if (mask.is_constant()) {
            trace_.mask_tests.push_back({origin->operand, mask});
        }
        if (const auto flag = static_cast<std::uint64_t>(mask.offset);
            mask.is_constant() && std::has_single_bit(flag)) {
            const bool is_high =
                operand.type == ZYDIS_OPERAND_TYPE_REGISTER && is_high_byte(operand.reg.value);
            const unsigned bit =
                static_cast<unsigned>(std::countr_zero(flag)) + origin->shift + (is_high ? 8 : 0);
            machine.last_test =
                trace_.bit_tests.emplace_back(Trace::BitTest{origin->operand.plus(bit / 8), bit % 8});
        }
    }

    Value address_of(const Instruction& instruction, const ZydisDecodedOperand& operand,
                     const Machine& machine) {
        const auto& memory = operand.mem;
        Value address;
        if (memory.base == ZYDIS_REGISTER_RIP) {
            address.offset = static_cast<std::int64_t>(instruction.next());
        } else if (const auto base = number_of(memory.base)) {
            address = machine.registers[*base];
        }
        address = address.plus(memory.disp.value);
        if (memory.index == ZYDIS_REGISTER_NONE) {
            return address;
        }
        return address.is_constant() && memory.scale == 8 ? symbol(Trace::Symbol::Kind::table_entry, address)
                                                          : unknown();
    }

    Value read(const Instruction& instruction, const ZydisDecodedOperand& operand, Machine& machine) {
        if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            return {0, operand.imm.value.s};
        }
        if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
            // Another library's functions and variables are reached through pointers that never change.
            const Value address = address_of(instruction, operand, machine);
            const Address fixed = address.is_constant() && operand.size == 64
                                      ? image_.fixed_pointer_at(static_cast<Address>(address.offset))
                                      : 0;
            return fixed != 0 ? Value{0, static_cast<std::int64_t>(fixed)} : load(address, machine);
        }
        const auto reg = number_of(operand.reg.value);
        return reg ? machine.registers[*reg] : unknown();
    }

    void write(const Instruction& instruction, const ZydisDecodedOperand& operand, Value value,
               Machine& machine) {
        if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
            const Value address = address_of(instruction, operand, machine);
            if (address.symbol == stack_symbol_) {
                machine.stack[address] = value;
            } else {
                trace_.stores.push_back({address, value});
            }
        } else if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
            if (const auto reg = number_of(operand.reg.value)) {
                machine.registers[*reg] = value;
            }
        }
    }

    // Loads from one address are one symbol, whatever was stored between them.
    Value load(Value address, const Machine& machine) {
        if (const auto spilled = machine.stack.find(address); spilled != machine.stack.end()) {
            return spilled->second;
        }
        const auto [known, is_new] = loads_.try_emplace(address);
        if (is_new) {
            known->second = symbol(Trace::Symbol::Kind::load, address);
        }
        return known->second;
    }

    Value symbol(Trace::Symbol::Kind kind, Value operand, unsigned shift = 0) {
        trace_.symbols.push_back({kind, operand, shift});
        return {static_cast<std::uint32_t>(trace_.symbols.size() - 1), 0};
    }

    Value unknown() { return symbol(Trace::Symbol::Kind::unknown, {}); }

    const Image& image_;
    const TraceLimits& limits_;
    ZydisDecoder decoder_{};
    Trace trace_;
    std::map<Value, Value> loads_;
    std::uint32_t stack_symbol_ = 0;
    int decoded_ = 0;
    Address window_start_ = 0;
    std::array<std::uint8_t, 256> window_{};
};

} // namespace

std::optional<Value> Trace::source_of(Value value) const {
    const Symbol& symbol = symbols[value.symbol];
    return symbol.kind == Symbol::Kind::load && value.offset == 0 ? std::optional(symbol.operand)
                                                                  : std::nullopt;
}

Trace::BitTest Trace::BitTest::of(Value word, std::uint64_t flag) {
    const auto bit = static_cast<unsigned>(std::countr_zero(flag));
    return {word.plus(bit / 8), bit % 8};
}

std::optional<int> Trace::slot_of(const IndirectCall& call) const {
    const auto entry = source_of(call.target);
    return entry && source_of({entry->symbol, 0}) == call.first_argument
               ? std::optional(static_cast<int>(entry->offset / 8))
               : std::nullopt;
}

bool Trace::reads_from(Value address) const {
    return std::ranges::find(reads, address) != reads.end();
}

bool Trace::is_filled_variable(Value value) const {
    const std::optional<Value> address = source_of(value);
    return address && std::ranges::find(lent, *address) != lent.end();
}

std::optional<Address> Trace::table_of(Value address) const {
    const Symbol& symbol = symbols[address.symbol];
    if (symbol.kind != Symbol::Kind::table_entry) {
        return std::nullopt;
    }
    return static_cast<Address>(symbol.operand.plus(address.offset).offset);
}

Trace trace_function(const Image& image, Address entry, const TraceLimits& limits) {
    return Tracer(image, limits).run(entry);
}

} // namespace uthunk::engine::discovery
