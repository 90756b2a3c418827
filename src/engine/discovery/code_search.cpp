#include "engine/discovery/code_search.hpp"

#include "engine/values.hpp"

#include <Zydis/Zydis.h>

#include <array>

namespace uthunk::engine::discovery {
namespace {

constexpr std::size_t longest_walk = 400;
constexpr std::size_t longest_pattern = 7;

// Calls `visit` with the address of each byte of code, and a copy of the `longest_pattern` bytes from there
// on. A relative address reaches only its own module, so it reads just those that hold one of `near`.
template <class Visit>
void for_each_code_byte(const Image& image, const std::vector<Address>& near, Visit visit) {
    std::vector<os::Segment> segments;
    for (const os::Module& module : image.modules()) {
        if (std::ranges::any_of(near, [&](Address address) { return image.module_of(address) == &module; })) {
            segments.insert(segments.end(), module.segments.begin(), module.segments.end());
        }
    }
    constexpr std::size_t window = std::size_t{1} << 16;
    std::vector<std::uint8_t> code(window + longest_pattern);
    for (const os::Segment& segment : segments) {
        for (Address begin = segment.begin; segment.executable && begin < segment.end; begin += window) {
            const std::size_t size = std::min(code.size(), segment.end - begin);
            const bool readable = os::try_read(begin, code.data(), size);
            for (std::size_t at = 0; readable && at < window && at + longest_pattern <= size; ++at) {
                visit(begin + at, &code[at]);
            }
        }
    }
}

// Of an instruction that ends in a displacement of 32 bits.
Address relative_target(Address instruction, const std::uint8_t* bytes, std::size_t length) {
    return instruction + length + static_cast<Address>(load<std::int32_t>(bytes + length - 4));
}

} // namespace

std::vector<Address> find_code_references(const Image& image, const std::vector<Address>& texts) {
    std::vector<Address> found;
    for_each_code_byte(image, texts, [&](Address address, const std::uint8_t* code) {
        Address target = 0;
        if (code[1] == 0x8D && (code[0] & 0xFB) == 0x48 && (code[2] & 0xC7) == 0x05) {
            target = relative_target(address, code, 7);
        } else if ((code[0] & 0xF8) == 0xB8) {
            target = load<std::uint32_t>(code + 1);
        }
        if (target != 0 && found.size() < max_references && std::ranges::find(texts, target) != texts.end()) {
            found.push_back(address);
        }
    });
    return found;
}

std::vector<Branch> find_branches(const Image& image, const std::vector<Address>& places, std::size_t reach) {
    std::vector<Branch> found;
    for_each_code_byte(image, places, [&](Address address, const std::uint8_t* code) {
        const bool is_conditional = code[0] == 0x0F && (code[1] & 0xF0) == 0x80;
        if (code[0] == 0xE8 || code[0] == 0xE9 || is_conditional) {
            const Address target = relative_target(address, code, is_conditional ? 6 : 5);
            if (std::ranges::any_of(places, [&](Address place) { return place - target <= reach; })) {
                found.push_back({address, target, code[0] == 0xE8});
            }
        }
    });
    return found;
}

Walk walk(const Image& image, Address entry) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    Walk walk;
    std::vector<Address> paths{entry};
    for (std::size_t path = 0; path < paths.size(); ++path) {
        for (Address address = paths[path];
             walk.seen.size() < longest_walk && image.is_code(address) && walk.seen.insert(address).second;) {
            const auto bytes = peek<std::array<std::uint8_t, ZYDIS_MAX_INSTRUCTION_LENGTH>>(address);
            ZydisDecodedInstruction step;
            if (!ZYAN_SUCCESS(
                    ZydisDecoderDecodeInstruction(&decoder, nullptr, bytes.data(), bytes.size(), &step)) ||
                step.meta.category == ZYDIS_CATEGORY_RET || step.mnemonic == ZYDIS_MNEMONIC_INT3 ||
                step.mnemonic == ZYDIS_MNEMONIC_UD2) {
                break;
            }
            address += step.length;
            const auto& immediate = step.raw.imm[0];
            const bool is_call = step.meta.category == ZYDIS_CATEGORY_CALL;
            if (immediate.is_relative != 0 && is_call) {
                walk.callees.insert(image.behind_jumps(address + immediate.value.u));
            } else if (immediate.is_relative != 0) {
                paths.push_back(address + immediate.value.u);
            } else if (is_call && step.raw.modrm.mod == 0 && step.raw.modrm.rm == 5) { // through an import
                walk.callees.insert(
                    image.fixed_pointer_at(address + static_cast<Address>(step.raw.disp.value)));
            }
            if (step.meta.category == ZYDIS_CATEGORY_UNCOND_BR) {
                break;
            }
        }
    }
    walk.callees.erase(0);
    return walk;
}

} // namespace uthunk::engine::discovery
