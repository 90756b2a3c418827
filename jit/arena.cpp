#include "jit/arena.hpp"

#include "os/memory.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>

namespace uthunk::jit {

struct Block {
    const std::byte* begin;
    std::size_t slot_size;
    std::vector<Slot>* free_slots; // of all blocks of its kind
    DwarfTable table = {};
};

namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t block_size = std::size_t{32} << 10;

struct Arena {
    std::span<const std::byte> unused = os::code_arena();
    std::deque<Block> blocks;
    std::map<std::pair<std::size_t, std::size_t>, std::vector<Slot>>
        free_slots; // by size, and room to describe it
    std::size_t in_use = 0;
};

Arena& arena() {
    static auto& instance = *new Arena;
    return instance;
}

// Four sizes to each power of two, so at most a fifth of a large slot is wasted.
std::size_t slot_size_for(std::size_t size) {
    const std::size_t step = std::max(cache_line, std::bit_floor(size) / 4);
    return std::max((size + step - 1) / step, std::size_t{1}) * step;
}

void add_block(std::vector<Slot>& free_slots, std::size_t slot_size, std::size_t room) {
    Arena& all = arena();
    const std::size_t count = std::min(std::max(block_size, slot_size), all.unused.size()) / slot_size;
    if (count == 0) {
        return;
    }
    Block& block = all.blocks.emplace_back(Block{all.unused.data(), slot_size, &free_slots});
    all.unused = all.unused.subspan(count * slot_size);
    if (room != 0) {
        block.table = DwarfTable(block.begin, slot_size, count, room);
        os::register_unwind_data(block.table.bytes().data());
    }
    for (std::size_t index = count; index-- > 0;) {
        free_slots.push_back({block.begin + index * slot_size, &block});
    }
}

} // namespace

Slot take_slot(std::size_t size, std::span<const std::byte> instructions) {
    const std::size_t slot_size = slot_size_for(size);
    const std::size_t room = (instructions.size() + cache_line - 1) / cache_line * cache_line;
    std::vector<Slot>& free_slots = arena().free_slots[{slot_size, room}];
    if (free_slots.empty()) {
        add_block(free_slots, slot_size, room);
    }
    if (free_slots.empty()) {
        return {};
    }
    const Slot slot = free_slots.back();
    free_slots.pop_back();
    arena().in_use += slot_size;
    if (room != 0) {
        slot.block->table.describe(static_cast<std::size_t>(slot.address - slot.block->begin) / slot_size,
                                   instructions);
    }
    return slot;
}

void give_back(Slot slot) {
    arena().in_use -= slot.block->slot_size;
    slot.block->free_slots->push_back(slot);
}

std::size_t slot_bytes_in_use() {
    return arena().in_use;
}

} // namespace uthunk::jit
