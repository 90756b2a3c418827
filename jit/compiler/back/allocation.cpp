#include "jit/compiler/back/allocation.hpp"

#include <algorithm>
#include <ranges>

namespace uthunk::jit::compiler {
namespace {

constexpr RegisterMask mask_of(std::initializer_list<unsigned> registers) {
    RegisterMask mask = 0;
    for (const unsigned number : registers) {
        mask |= 1U << number;
    }
    return mask;
}

// rax, rcx, rdx, r8, r11, xmm0 and xmm1 are the lowering's. Win64 preserves xmm6 on, and saving those would
// need another shape of frame.
constexpr RegisterMask preserved_everywhere = mask_of({3, 5, 12, 13, 14, 15});
constexpr RegisterMask rsi_and_rdi = mask_of({6, 7});
constexpr RegisterMask general_registers = preserved_everywhere | rsi_and_rdi | mask_of({9, 10});
constexpr RegisterMask float_registers_of_win64 = 0x003C0000;
constexpr RegisterMask float_registers_of_system_v = 0xFFFC0000;

class Bits {
public:
    explicit Bits(std::size_t size = 0) : words_((size + 63) / 64) {}

    bool operator==(const Bits&) const = default;
    [[nodiscard]] bool has(std::size_t bit) const { return (words_[bit / 64] >> (bit % 64) & 1) != 0; }
    void set(std::size_t bit) { words_[bit / 64] |= std::uint64_t{1} << (bit % 64); }
    void clear(std::size_t bit) { words_[bit / 64] &= ~(std::uint64_t{1} << (bit % 64)); }

    void add(const Bits& other) {
        std::ranges::transform(words_, other.words_, words_.begin(), std::bit_or());
    }

    template <class Visit>
    void for_each(Visit visit) const {
        for (std::size_t index = 0; index < words_.size(); ++index) {
            for (std::uint64_t word = words_[index]; word != 0; word &= word - 1) {
                visit(64 * index + static_cast<std::size_t>(std::countr_zero(word)));
            }
        }
    }

    // Both include `last`.
    [[nodiscard]] bool has_any(std::size_t first, std::size_t last) const {
        for (std::size_t index = first / 64; index <= last / 64; ++index) {
            if ((words_[index] & part_of(index, first, last)) != 0) {
                return true;
            }
        }
        return false;
    }

    void set_all(std::size_t first, std::size_t last) {
        for (std::size_t index = first / 64; index <= last / 64; ++index) {
            words_[index] |= part_of(index, first, last);
        }
    }

private:
    static std::uint64_t part_of(std::size_t index, std::size_t first, std::size_t last) {
        return (index == first / 64 ? ~std::uint64_t{0} << (first % 64) : ~std::uint64_t{0}) &
               (index == last / 64 ? ~std::uint64_t{0} >> (63 - last % 64) : ~std::uint64_t{0});
    }

    std::vector<std::uint64_t> words_;
};

bool is_call(const Operation& operation) {
    return operation.op == Op::call || operation.op == Op::compute || operation.op == Op::step ||
           operation.op == Op::host_call || (operation.op == Op::make && operation.recipe->find == nullptr);
}

// An operation at step n reads its operands at point 2n, and writes its result at 2n + 1.
struct Life {
    std::vector<std::pair<std::size_t, std::size_t>> ranges;
    std::size_t length = 0;
    double uses = 0;         // by how often they run, and without those of exits
    Ref partner = Ref::none; // sharing its register saves a move
};

class Allocator {
public:
    Allocator(Graph& graph, Abi abi)
        : graph_(graph), lives_(graph.operations.size()), steps_(graph.operations.size()),
          float_registers_(abi == Abi::win64 ? float_registers_of_win64 : float_registers_of_system_v) {
        result_.homes.resize(lives_.size());
        result_.live_across.resize(lives_.size());
        result_.preserved = preserved_everywhere | (abi == Abi::win64 ? rsi_and_rdi : 0);
    }

    Allocation run() {
        find_live_values();
        find_lives();
        std::vector<std::size_t> values;
        for (std::size_t value = 0; value < lives_.size(); ++value) {
            if (!lives_[value].ranges.empty()) {
                values.push_back(value);
            }
        }
        // Short lives with many uses first.
        std::ranges::sort(values, {}, [&](std::size_t value) {
            return std::pair(-(lives_[value].uses / static_cast<double>(lives_[value].length + 8)), value);
        });
        for (const std::size_t value : values) {
            place(value);
        }
        find_registers_live_across();
        return std::move(result_);
    }

private:
    template <class Visit>
    void for_each_input(const BasicBlock& block, Ref ref, Visit visit) {
        const auto visit_result = [&](Ref input, bool is_for_exit) {
            if (input != Ref::none && !is_literal(graph_[input])) {
                visit(number_of(input), is_for_exit);
            }
        };
        const Operation& operation = graph_[ref];
        for (const Ref input :
             operation.op == Op::jump ? std::span(block.passed) : std::span(operation.operands)) {
            visit_result(input, false);
        }
        graph_.for_each_kept(operation, [&](Ref input) { visit_result(input, true); });
    }

    [[nodiscard]] Bits live_after(const BasicBlock& block) const {
        Bits live(lives_.size());
        for (const std::size_t successor : block.successors) {
            live.add(live_before_[successor]);
        }
        return live;
    }

    void find_live_values() {
        live_before_.resize(graph_.blocks.size());
        std::vector<bool> is_done(graph_.blocks.size());
        bool has_loops = false;
        for (const std::size_t number : graph_.order) {
            live_before_[number] = Bits(lives_.size());
            is_done[number] = true;
            has_loops = has_loops || std::ranges::any_of(graph_.blocks[number].successors,
                                                         [&](std::size_t it) { return bool(is_done[it]); });
        }
        for (bool has_changed = true; std::exchange(has_changed, false);) {
            for (const std::size_t number : std::views::reverse(graph_.order)) {
                const BasicBlock& block = graph_.blocks[number];
                Bits live = live_after(block);
                for (const Ref ref : std::views::reverse(block.body)) {
                    live.clear(number_of(ref));
                    for_each_input(block, ref, [&](std::size_t input, bool) { live.set(input); });
                }
                for (const Ref phi : block.phis) {
                    live.clear(number_of(phi));
                }
                has_changed = has_changed || (has_loops && live != live_before_[number]);
                live_before_[number] = std::move(live);
            }
        }
    }

    void find_lives() {
        std::size_t step = 0;
        std::vector<std::size_t> ends(lives_.size());
        for (const std::size_t number : graph_.order) {
            step += graph_.blocks[number].body.size() + 1;
        }
        calls_ = Bits(2 * step);
        taken_.fill(calls_);
        const double usual_heat = std::max(graph_.blocks[0].heat, 1U);
        for (const std::size_t number : std::views::reverse(graph_.order)) {
            const BasicBlock& block = graph_.blocks[number];
            const double weight = std::max(block.heat / usual_heat, 0.05);
            Bits live = live_after(block);
            live.for_each([&](std::size_t value) { ends[value] = 2 * step - 1; });
            const auto begin_at = [&](std::size_t value, std::size_t point) {
                lives_[value].ranges.emplace_back(point, ends[value]);
                lives_[value].length += ends[value] - point;
            };
            for (const Ref ref : std::views::reverse(block.body)) {
                steps_[number_of(ref)] = --step;
                if (live.has(number_of(ref))) {
                    begin_at(number_of(ref), 2 * step + 1);
                    live.clear(number_of(ref));
                }
                if (is_call(graph_[ref]) && weight > 0.25) {
                    calls_.set(2 * step);
                }
                for_each_input(block, ref, [&](std::size_t input, bool is_for_exit) {
                    lives_[input].uses += is_for_exit ? 0 : weight;
                    ends[input] = live.has(input) ? ends[input] : 2 * step;
                    live.set(input);
                });
                pair_up(block, ref);
            }
            --step;
            live.for_each([&](std::size_t value) { begin_at(value, 2 * step + 1); });
        }
    }

    void pair_up(const BasicBlock& block, Ref ref) {
        const Operation& operation = graph_[ref];
        if (operation.op >= Op::add && operation.op <= Op::square_root) {
            lives_[number_of(ref)].partner = operation.operands[0];
        }
        for (std::size_t index = 0; operation.op == Op::jump && index < block.passed.size(); ++index) {
            const Ref phi = graph_.blocks[block.successors[0]].phis[index];
            lives_[number_of(block.passed[index])].partner = phi;
            Ref& partner = lives_[number_of(phi)].partner;
            partner = partner != Ref::none ? partner : block.passed[index];
        }
    }

    [[nodiscard]] bool is_free(unsigned number, const Life& life) const {
        return std::ranges::none_of(life.ranges, [&](const auto& range) {
            return taken_.at(number).has_any(range.first, range.second);
        });
    }

    // In the order of preference.
    [[nodiscard]] std::array<RegisterMask, 4> candidates(std::size_t value) const {
        const Life& life = lives_[value];
        const RegisterMask all = graph_.operations[value].is_float ? float_registers_ : general_registers;
        const bool crosses_call = std::ranges::any_of(life.ranges, [&](const auto& range) {
            return range.second > range.first && calls_.has_any(range.first, range.second - 1);
        });
        // A preserved register costs a push and a pop, and saving another around a call as much each time.
        const RegisterMask cheap = (crosses_call ? 0 : all & ~result_.preserved);
        const RegisterMask opened = all & result_.preserved & result_.used;
        const Home partner = result_.homes[number_of(life.partner)];
        return {partner.kind == Home::Kind::in_register ? (cheap | opened) & 1U << partner.number : 0, cheap,
                opened, life.uses >= 1 ? all & result_.preserved : 0};
    }

    void place(std::size_t value) {
        for (RegisterMask registers : candidates(value)) {
            for (; registers != 0; registers &= registers - 1) {
                const auto number = static_cast<unsigned>(std::countr_zero(registers));
                if (is_free(number, lives_[value])) {
                    for (const auto& [first, last] : lives_[value].ranges) {
                        taken_.at(number).set_all(first, last);
                    }
                    result_.homes[value] = {Home::Kind::in_register, static_cast<std::int32_t>(number)};
                    result_.used |= 1U << number;
                    return;
                }
            }
        }
        result_.homes[value] = {Home::Kind::in_frame, static_cast<std::int32_t>(graph_.frame_bytes)};
        graph_.frame_bytes += sizeof(std::uint64_t);
    }

    void find_registers_live_across() {
        for (const std::size_t number : graph_.order) {
            for (const Ref ref : graph_.blocks[number].body) {
                const Op op = graph_[ref].op;
                const Home own = result_.homes[number_of(ref)];
                for (RegisterMask left =
                         op >= Op::find_integer && op != Op::guard && op != Op::store ? result_.used : 0;
                     left != 0; left &= left - 1) {
                    const int candidate = std::countr_zero(left);
                    if (taken_.at(static_cast<std::size_t>(candidate)).has(2 * steps_[number_of(ref)] + 1) &&
                        own != Home{Home::Kind::in_register, candidate}) {
                        result_.live_across[number_of(ref)] |= 1U << candidate;
                    }
                }
            }
        }
    }

    Graph& graph_;
    std::vector<Life> lives_;
    std::vector<std::size_t> steps_;
    RegisterMask float_registers_;
    std::vector<Bits> live_before_;
    Bits calls_; // the points at which a call that is not rare reads its operands
    std::array<Bits, 32> taken_;
    Allocation result_;
};

} // namespace

Allocation allocate(Graph& graph, Abi abi) {
    return Allocator(graph, abi).run();
}

} // namespace uthunk::jit::compiler
