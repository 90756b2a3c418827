#include "engine/ue4/object_table.hpp"

#include "engine/discovery/page_cache.hpp"

#include <array>
#include <tuple>

namespace uthunk::engine::discovery {
namespace {

// The table's numbers lie at most this far from its pointer, on either side.
constexpr int table_reach = 0x20;
constexpr int table_span = 2 * table_reach + 8;
constexpr int usual_table_offset = 0x10;
constexpr int largest_item = 0x40;
constexpr int first_objects = 8;
constexpr std::int32_t fewest_objects = 16;

bool could_be_capacity(std::int32_t number) {
    return number >= 1 << 16 && number <= 1 << 26;
}

std::optional<Layout::Item> shape_of_items(Address items, int index_offset) {
    const auto bytes = peek<std::array<std::byte, std::size_t{first_objects} * largest_item>>(items);
    for (int size = 0x10; size <= largest_item; size += 4) {
        for (int object = 0; object + 8 <= size; object += 4) {
            bool fits = true;
            for (int index = 0; fits && index < first_objects; ++index) {
                fits = is_pointer(load<Address>(bytes.data(), index * size + object));
            }
            for (int index = first_objects - 1; fits && index >= 0; --index) {
                const auto address = load<Address>(bytes.data(), index * size + object);
                fits = peek<std::int32_t>(address, index_offset) == index && peek<Address>(address) != 0;
            }
            if (fits) {
                return Layout::Item{
                    .object = object, .serial = std::min(Layout::Item().serial, size - 4), .size = size};
            }
        }
    }
    return std::nullopt;
}

struct Number {
    int offset; // from the pointer
    std::int32_t value;
};

// The nearest first.
std::vector<Number> numbers_around(Address pointer, int reach) {
    std::vector<Number> numbers;
    for (int distance = 4; distance <= reach; distance += 4) {
        for (const int offset : {4 + distance, -distance}) {
            numbers.push_back({offset, peek<std::int32_t>(pointer, offset)});
        }
    }
    return numbers;
}

struct Room {
    std::int32_t capacity = 0; // 0 if the numbers show none
    int chunk_size = 0;
};

// The capacity is a whole number of chunks, and the table has that number too.
Room room_in_chunks(Address pointer) {
    constexpr int usual = 0x10000;
    const auto rank = [](const Room& room) {
        return std::tuple{room.capacity != 0, -std::abs(room.chunk_size - usual), room.capacity};
    };
    const std::vector<Number> numbers = numbers_around(pointer, table_reach);
    Room best;
    for (const Number& capacity : numbers) {
        for (const Number& chunks : numbers) {
            const bool divides =
                could_be_capacity(capacity.value) && chunks.value > 0 && capacity.value % chunks.value == 0;
            const Room room{capacity.value, divides ? capacity.value / chunks.value : 0};
            if (room.chunk_size >= 0x400 && room.chunk_size % 0x400 == 0 && rank(room) > rank(best)) {
                best = room;
            }
        }
    }
    return best;
}

// Such a table has just two numbers.
Room room_in_one_block(Address pointer) {
    Room room;
    for (const Number& number : numbers_around(pointer, 8)) {
        room.capacity = std::max(room.capacity, could_be_capacity(number.value) ? number.value : 0);
    }
    return room;
}

// The count is the least of the numbers that lies above every slot in use. Some of the numbers belong to
// other variables and lead beyond the table, so a slot counts as used only if its object knows that index.
std::optional<int> count_offset_of(Address pointer, Room room, const Layout::Item& item, int index_offset) {
    std::int32_t used = 0;
    for (const Number& number : numbers_around(pointer, table_reach)) {
        used = number.value < room.capacity ? std::max(used, number.value) : used;
    }
    PageCache pages;
    const auto items = peek<Address>(pointer);
    const auto holds_object = [&](std::int32_t index) {
        const int chunk_size = room.chunk_size;
        const Address block =
            chunk_size != 0 ? pages.read<Address>(items, std::ptrdiff_t{8} * (index / chunk_size)) : items;
        const std::ptrdiff_t place = chunk_size != 0 ? index % chunk_size : index;
        const Address object = block != 0 ? pages.read<Address>(block, place * item.size + item.object) : 0;
        return is_pointer(object) && pages.read<std::int32_t>(object, index_offset) == index;
    };
    while (used > 0 && !holds_object(used - 1)) {
        --used;
    }
    // Read again, since a loading thread may have added objects meanwhile.
    std::vector<Number> numbers = numbers_around(pointer, table_reach);
    std::erase_if(numbers, [&](const Number& number) {
        return number.value < std::max(used, fewest_objects) || number.value >= room.capacity;
    });
    const auto count = std::ranges::min_element(numbers, {}, &Number::value);
    return count != numbers.end() ? std::optional(count->offset) : std::nullopt;
}

// Three numbers lie before the table, or from 5.8 after it: the first index that the collector looks at, the
// one before that, and the most objects that it may pass over.
int first_collected_offset(Address pointer, int count_offset) {
    for (const int offset : {-0x10, -0x18, -0x20, -0x28, 0x20, 0x18, 0x10, 0x08}) {
        const auto [first, last, most] = peek<std::array<std::int32_t, 3>>(pointer, offset);
        const bool is_beside_table =
            offset < 0 ? count_offset >= offset + usual_table_offset : count_offset < offset;
        if (is_beside_table && (first == 0 || first >= fewest_objects) && last == first - 1 &&
            most >= first && first <= peek<std::int32_t>(pointer, count_offset)) {
            return offset;
        }
    }
    return std::min(0, count_offset & ~7) - usual_table_offset;
}

std::optional<ObjectArray> table_with_pointer_at(Address pointer, bool is_chunked, int index_offset) {
    const auto target = peek<Address>(pointer);
    const Address items = is_chunked && is_pointer(target) ? peek<Address>(target) : target;
    const auto item = is_pointer(items) ? shape_of_items(items, index_offset) : std::nullopt;
    if (!item) {
        return std::nullopt;
    }
    const Room room = is_chunked ? room_in_chunks(pointer) : room_in_one_block(pointer);
    const auto count = count_offset_of(pointer, room, *item, index_offset);
    if (!count) {
        return std::nullopt;
    }
    const int first_collected = first_collected_offset(pointer, *count);
    const int start = first_collected < 0 ? first_collected : first_collected - table_reach;
    return ObjectArray{pointer + static_cast<Address>(start),
                       {-start, *count - start, room.chunk_size, first_collected - start},
                       *item};
}

// Chunks that were allocated at once look like one block, and the table may point to that too.
std::optional<ObjectArray> table_between(Address first, Address last, int index_offset) {
    for (const bool is_chunked : {true, false}) {
        for (Address pointer = first; pointer <= last; pointer += 8) {
            if (const auto found = table_with_pointer_at(pointer, is_chunked, index_offset)) {
                return found;
            }
        }
    }
    return std::nullopt;
}

bool is_listener_list(Address array, int at) {
    const auto list = peek<TArray>(array, at);
    bool fits = is_well_formed(list) && list.count < 256;
    for (int index = 0; fits && index < list.count; ++index) {
        fits = peek_slot(peek<Address>(peek_slot(as_address(list.data), index)), destructor_slots) != 0;
    }
    return fits;
}

} // namespace

Address ObjectArray::item_at(std::int32_t index) const {
    const auto items = peek<Address>(address, table.items);
    const Address block = table.chunk_size != 0 ? peek_slot(items, index / table.chunk_size) : items;
    return block + static_cast<Address>(table.chunk_size != 0 ? index % table.chunk_size : index) *
                       static_cast<Address>(item.size);
}

std::optional<ObjectArray> object_array_at(Address address, int index_offset) {
    const auto found = table_between(address, address + usual_table_offset + table_reach, index_offset);
    const bool starts_there =
        found && (found->address == address || found->address + usual_table_offset == address);
    return starts_there ? found : std::nullopt;
}

std::optional<ObjectArray> find_object_array(const Image& image, int index_offset) {
    std::optional<ObjectArray> found;
    // What is offered starts with the numbers before the pointer. Most places fail without a system call.
    image.scan(8, table_span, [&](Address address, const std::byte* bytes) {
        const auto target = load<Address>(bytes, table_reach);
        if (!is_pointer(target) || image.holds(target)) {
            return false;
        }
        bool has_capacity = false;
        for (int offset = 0; offset < table_span; offset += 4) {
            has_capacity = has_capacity || could_be_capacity(load<std::int32_t>(bytes, offset));
        }
        const Address pointer = address + table_reach;
        if (has_capacity && table_between(pointer, pointer, index_offset)) {
            found = table_between(pointer - table_reach, pointer + table_reach, index_offset);
        }
        return found.has_value();
    });
    // That leaves out a table at the very start of the data.
    for (const os::Module& module : image.modules()) {
        for (const os::Segment& segment : module.segments) {
            found = !found && segment.writable
                        ? table_between(segment.begin, segment.begin + table_reach, index_offset)
                        : found;
        }
    }
    return found;
}

void measure_object_array_tail(Findings& findings, Address array, std::int32_t highest_serial) {
    Layout& layout = findings.layout;
    // Where the table comes first, as from 5.8, a lock lies between the two lists of listeners.
    const int between_lists = layout.table.first_collected != 0 ? 0x38 : 0x10;
    const int lists_to_counter = between_lists + 0x38;
    const auto word = [&](int at) { return peek<std::int32_t>(array, at); };
    const auto lists_are_at = [&](int at) {
        return is_listener_list(array, at) && is_listener_list(array, at + between_lists);
    };
    const auto could_count = [&](int at) {
        const std::int64_t beyond = std::int64_t{word(at)} - std::max(highest_serial, first_serial);
        return beyond >= 0 && beyond < 1 << 24;
    };
    // The count of free slots lies further forward and may look the same, but has no lists before it.
    if (!findings.try_measure(layout.serial_counter, {0x90, 0x200}, [&](int at) {
            return could_count(at) && lists_are_at(at - lists_to_counter);
        })) {
        findings.measure(layout.serial_counter, {0x90, 0x200}, [&](int at) {
            return could_count(at) && std::ranges::count(stock_layouts(), at, &Layout::serial_counter) != 0;
        });
    }
    // Empty lists are zeros, like much else. They count behind the list of free slots, or in a stock place.
    const int stock = layout.serial_counter - lists_to_counter;
    const bool is_stock = std::ranges::count(stock_layouts(), stock, &Layout::create_listeners) != 0;
    findings.take(layout.create_listeners, stock, "by its neighbour");
    findings.measure_optional(layout.create_listeners, {0x40, layout.serial_counter - 0x20}, [&](int at) {
        const auto free_slots = peek<TArray>(array, at - 0x10);
        const bool behind_free_slots = free_slots.capacity > 0 && is_well_formed(free_slots) &&
                                       (free_slots.count == 0 || !is_listener_list(array, at - 0x10));
        const bool both_in_use = word(at + 8) > 0 && word(at + between_lists + 8) > 0;
        return lists_are_at(at) && (both_in_use || (at == stock && (is_stock || behind_free_slots)));
    });
}

} // namespace uthunk::engine::discovery
