// Compiles the code, or loads what an earlier compilation of the same code and registrations has saved.

#include "angelscript/compiler/bytecode.hpp"

#include "angelscript/compiler/build_errors.hpp"
#include "uthunk/version.hpp"

#include <angelscript.h>

#include <fstream>

namespace uthunk::angelscript {
namespace {

using Messages = std::vector<Registry::Message>;

constexpr std::uintmax_t max_cache_size = 1U << 30;

class Stream final : public as::asIBinaryStream {
public:
    int Write(const void* from, as::asUINT size) override {
        bytes.append(static_cast<const char*>(from), size);
        return 0;
    }

    int Read(void* to, as::asUINT size) override {
        const std::size_t count = bytes.copy(static_cast<char*>(to), size, position);
        position += count;
        return count == size ? 0 : -1;
    }

    std::string bytes;
    std::size_t position = 0;
};

// The library trusts the bytecode that it loads, so the first line vouches for the rest as well.
std::string first_line(std::size_t key, std::string_view bytecode) {
    return fmt::format("uthunk {} bytecode {:016x} {:016x}\n", version, key,
                       std::hash<std::string_view>()(bytecode));
}

std::size_t key_of(const Program& program) {
    std::string text = program.registry.record() + as::asGetLibraryVersion() + as::asGetLibraryOptions();
    for (std::size_t index = 0; index < program.code.size(); ++index) {
        text += fmt::format("{}{}{}{}", '\0', program.module.sections[index].file, '\0', program.code[index]);
    }
    return std::hash<std::string>()(text) ^ program.sources_hash; // the code does not say what is private
}

as::asIScriptModule* new_module(Program& program) {
    return program.compiled = program.registry.engine().GetModule("scripts", as::asGM_ALWAYS_CREATE);
}

bool load(Program& program, std::size_t key) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(program.mod.host.cache, error);
    if (error || size > max_cache_size) {
        return false;
    }
    Stream stream;
    stream.bytes.resize(size);
    std::ifstream(program.mod.host.cache, std::ios::binary)
        .read(stream.bytes.data(), static_cast<std::streamsize>(size));
    stream.position = stream.bytes.find('\n') + 1;
    const bool loaded =
        stream.bytes.starts_with(first_line(key, std::string_view(stream.bytes).substr(stream.position))) &&
        new_module(program)->LoadByteCode(&stream) >= 0;
    program.registry.take_messages();
    return loaded;
}

void save(const Program& program, std::size_t key) {
    const std::filesystem::path& path = program.mod.host.cache;
    Stream stream;
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    if (program.compiled->SaveByteCode(&stream) < 0 ||
        !(std::ofstream(path, std::ios::binary) << first_line(key, stream.bytes) << stream.bytes).flush()) {
        program.mod.host.print(base::Level::warning,
                               fmt::format("could not save the bytecode in {}", path.string()));
    }
}

void build(Program& program) {
    for (;;) {
        as::asIScriptModule* module = new_module(program);
        for (std::size_t index = 0; index < program.code.size(); ++index) {
            module->AddScriptSection(program.module.sections[index].file.c_str(), program.code[index].data(),
                                     program.code[index].size());
        }
        module->AddScriptSection("", "void __Nothing() {}"); // the compiler refuses an empty module
        const bool built = module->Build() >= 0;
        const Messages messages = program.registry.take_messages();
        if (built) {
            for (const Registry::Message& message : messages) {
                if (message.level == base::Level::warning && message.file != library_file) {
                    program.warnings.push_back(
                        fmt::format("{}:{}: {}", message.file, message.line, message.text));
                }
            }
            return;
        }
        if (!record_build_errors(program, messages)) {
            return;
        }
    }
}

} // namespace

bool load_or_build(Program& program) {
    const bool has_cache = !program.mod.host.cache.empty() && program.faults.errors.empty();
    const std::size_t key = has_cache ? key_of(program) : 0;
    if (has_cache && load(program, key)) {
        return true;
    }
    for (const Diagnostic& error : program.faults.errors) {
        program.faults.early_places.emplace(error.file, error.line);
    }
    build(program);
    if (has_cache && program.faults.errors.empty()) {
        save(program, key);
    }
    return false;
}

} // namespace uthunk::angelscript
