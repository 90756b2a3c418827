#include "os/modules.hpp"

#include "os/system.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>

namespace uthunk::os {
namespace {

// Until `visit` returns true.
template <class Visit>
void for_each_module(Visit visit) {
    dl_iterate_phdr([](dl_phdr_info* module, std::size_t,
                       void* context) { return (*static_cast<Visit*>(context))(*module) ? 1 : 0; },
                    &visit);
}

std::uintptr_t handle_of(const dl_phdr_info& module) {
    return reinterpret_cast<std::uintptr_t>(module.dlpi_phdr);
}

// The dynamic linker seals the start of the writable data once it has relocated it.
std::vector<Segment> loaded_segments(const dl_phdr_info& module) {
    const std::span headers(module.dlpi_phdr, module.dlpi_phnum);
    const auto sealed = std::ranges::find(headers, ElfW(Word){PT_GNU_RELRO}, &ElfW(Phdr)::p_type);
    std::vector<Segment> segments;
    for (const auto& header : headers) {
        Segment next{module.dlpi_addr + header.p_vaddr, module.dlpi_addr + header.p_vaddr + header.p_memsz,
                     (header.p_flags & PF_W) != 0, (header.p_flags & PF_X) != 0};
        if (header.p_type != PT_LOAD) {
            continue;
        }
        if (sealed != headers.end() && sealed->p_vaddr == header.p_vaddr) {
            const std::uintptr_t end =
                std::clamp((next.begin + sealed->p_memsz) & ~(page_size - 1), next.begin, next.end);
            segments.push_back({next.begin, end, false, next.executable});
            next.begin = end;
        }
        segments.push_back(next);
    }
    return segments;
}

// The protection that the dynamic linker left the page of `address` with, or 0 outside every module.
int protection_at(std::uintptr_t address) {
    int protection = 0;
    for_each_module([&](const dl_phdr_info& module) {
        for (const Segment& part : loaded_segments(module)) {
            if (address >= part.begin && address < part.end) {
                protection = PROT_READ | (part.writable ? PROT_WRITE : 0) | (part.executable ? PROT_EXEC : 0);
            }
        }
        return protection != 0;
    });
    return protection;
}

// Null if the module has no such entry. glibc has relocated the addresses among them.
template <class T>
T dynamic_entry(const link_map& module, ElfW(Sxword) tag) {
    const ElfW(Dyn)* entry = module.l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
        ++entry;
    }
    return std::bit_cast<T>(entry->d_tag == tag ? entry->d_un.d_val : 0);
}

} // namespace

std::vector<ModuleName> module_names() {
    std::vector<ModuleName> names;
    for_each_module([&](const dl_phdr_info& module) {
        const std::filesystem::path file = names.empty() ? program_file() : module.dlpi_name;
        names.push_back({file.filename().string(), handle_of(module)});
        return false;
    });
    return names;
}

std::vector<Segment> segments_of(std::uintptr_t handle) {
    std::vector<Segment> segments;
    for_each_module([&](const dl_phdr_info& module) {
        if (handle_of(module) == handle) {
            segments = loaded_segments(module);
        }
        return !segments.empty();
    });
    return segments;
}

std::vector<Segment> main_module_segments() {
    std::vector<Segment> segments;
    for_each_module([&](const dl_phdr_info& module) {
        segments = loaded_segments(module);
        return true;
    });
    return segments;
}

std::uintptr_t lazily_bound_import(std::uintptr_t slot) {
    Dl_info unused{};
    void* found = nullptr;
    if (dladdr1(reinterpret_cast<void*>(slot), &unused, &found, RTLD_DL_LINKMAP) == 0) {
        return 0;
    }
    const auto& module = *static_cast<const link_map*>(found);
    const std::span relocations(dynamic_entry<const ElfW(Rela)*>(module, DT_JMPREL),
                                dynamic_entry<std::size_t>(module, DT_PLTRELSZ) / sizeof(ElfW(Rela)));
    const auto relocation = std::ranges::find(relocations, slot - module.l_addr, &ElfW(Rela)::r_offset);
    if (relocation == relocations.end()) {
        return 0;
    }
    const auto& symbol = dynamic_entry<const ElfW(Sym)*>(module, DT_SYMTAB)[ELF64_R_SYM(relocation->r_info)];
    return reinterpret_cast<std::uintptr_t>(
        dlsym(RTLD_DEFAULT, dynamic_entry<const char*>(module, DT_STRTAB) + symbol.st_name));
}

bool patch_pointer(void** where, void* value) {
    const auto address = reinterpret_cast<std::uintptr_t>(where);
    const int protection = protection_at(address);
    void* page = reinterpret_cast<void*>(address & ~(page_size - 1));
    if (protection == 0 || mprotect(page, page_size, protection | PROT_WRITE) != 0) {
        return false;
    }
    std::atomic_ref(*where).store(value);
    mprotect(page, page_size, protection);
    return true;
}

} // namespace uthunk::os
