#include "jit/x64/code.hpp"

#include <Zydis/Zydis.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace uthunk::jit {
namespace {

ZydisFormatter make_formatter() {
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, 4);
    return formatter;
}

std::string symbol_comment(const Assembly& assembly, const ZydisDecodedOperand& source) {
    const auto symbol = std::ranges::find_if(assembly.symbols, [&](const auto& entry) {
        return source.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && source.imm.value.u == entry.first;
    });
    return symbol != assembly.symbols.end() ? "  ; " + symbol->second : "";
}

} // namespace

std::string listing(const Assembly& assembly) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    const ZydisFormatter formatter = make_formatter();

    std::string text;
    auto note = assembly.notes.begin();
    ZydisDecodedInstruction instruction;
    for (std::size_t offset = 0; offset < std::min(assembly.bytes.size(), assembly.data_begin);
         offset += instruction.length) {
        for (; note != assembly.notes.end() && note->first <= offset; ++note) {
            text += fmt::format("; {}\n", note->second);
        }
        std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
        std::array<char, 128> line{};
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, &assembly.bytes[offset],
                                                 assembly.bytes.size() - offset, &instruction,
                                                 operands.data()))) {
            return text + fmt::format("  {:04x}  (not an instruction)\n", offset);
        }
        ZydisFormatterFormatInstruction(&formatter, &instruction, operands.data(),
                                        instruction.operand_count_visible, line.data(), line.size(), offset,
                                        nullptr);
        text += fmt::format("  {:04x}  {}{}\n", offset, line.data(), symbol_comment(assembly, operands[1]));
    }
    return text;
}

} // namespace uthunk::jit
