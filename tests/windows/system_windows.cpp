// What only Windows needs: guarded reads without a system call, and the proxies.

#include "os/memory.hpp"
#include "os/system.hpp"

#include <gtest/gtest.h>
#include <windows.h>

#include <array>
#include <fstream>
#include <span>

namespace uthunk::test {
namespace {

TEST(WriteStamp, TellsApartEditsWithinASecond) {
    const std::filesystem::path file = "write_stamp.txt";
    std::int64_t last = 0;
    for (int edit = 0; edit < 4; ++edit) {
        std::ofstream(file) << edit;
        EXPECT_GT(os::write_stamp(file), last);
        last = os::write_stamp(file);
        Sleep(40);
    }
    std::filesystem::remove(file);
    EXPECT_EQ(os::write_stamp(file), 0);
}

TEST(GuardedReads, SurviveMemoryThatChangesAfterItWasSeen) {
    auto* pages =
        static_cast<std::byte*>(VirtualAlloc(nullptr, 8192, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE));
    const auto address = reinterpret_cast<std::uintptr_t>(pages);
    std::array<char, 16> out{};
    EXPECT_TRUE(os::try_read(address + 4090, out.data(), out.size()));

    DWORD before = 0;
    VirtualProtect(pages + 4096, 1, PAGE_READWRITE | PAGE_GUARD, &before);
    EXPECT_FALSE(os::try_read(address + 4090, out.data(), out.size()));
    MEMORY_BASIC_INFORMATION region{};
    VirtualQuery(pages + 4096, &region, sizeof region);
    EXPECT_NE(region.Protect & PAGE_GUARD, 0U) << "the guard page is armed again";

    VirtualFree(pages, 0, MEM_RELEASE);
    for (const std::uintptr_t wrong :
         {address, std::uintptr_t{8}, std::uintptr_t{1} << 63, ~std::uintptr_t{3}}) {
        EXPECT_FALSE(os::try_read(wrong, out.data(), out.size()));
    }
}

// The names of a module's exports, and its ordinals in the form that GetProcAddress takes.
std::vector<const char*> exports_of(HMODULE module) {
    const auto* base = reinterpret_cast<const char*>(module);
    const auto* headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(
        base + reinterpret_cast<const IMAGE_DOS_HEADER*>(base)->e_lfanew);
    const auto* table = reinterpret_cast<const IMAGE_EXPORT_DIRECTORY*>(
        base + headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress);
    std::vector<const char*> keys;
    for (const DWORD name :
         std::span(reinterpret_cast<const DWORD*>(base + table->AddressOfNames), table->NumberOfNames)) {
        keys.push_back(base + name);
    }
    for (DWORD index = 0; index < table->NumberOfFunctions; ++index) {
        keys.push_back(MAKEINTRESOURCEA(table->Base + index));
    }
    return keys;
}

TEST(Proxies, HaveEveryExportOfTheSystemsLibrary) {
    std::array<wchar_t, MAX_PATH> system{};
    GetSystemDirectoryW(system.data(), MAX_PATH);
    // Under another name, so that Wine does not prefer its own, and away from uthunk.dll.
    const std::filesystem::path bin = os::program_file().parent_path();
    const std::filesystem::path copies = bin.parent_path() / "proxy_copies";
    std::filesystem::remove_all(copies);
    std::filesystem::create_directory(copies);
    for (const auto& file : {bin / "dwmapi.dll", bin / "proxies/version.dll", bin / "proxies/dinput8.dll"}) {
        const std::filesystem::path copy = copies / ("our_" + file.filename().string());
        std::filesystem::copy_file(file, copy);
        HMODULE proxy = LoadLibraryW(copy.c_str());
        ASSERT_NE(proxy, nullptr) << file;
        EXPECT_TRUE(file.stem() == "version" || GetModuleHandleW(file.filename().c_str()) == nullptr)
            << "loading a proxy loads nothing else";
        HMODULE real = LoadLibraryW((system.data() / file.filename()).c_str());
        ASSERT_NE(real, nullptr) << file;
        for (const char* key : exports_of(real)) {
            EXPECT_NE(GetProcAddress(proxy, key), nullptr)
                << file << " "
                << (IS_INTRESOURCE(key) ? std::to_string(reinterpret_cast<std::uintptr_t>(key)) : key);
        }
        if (file.stem() == "version") {
            const auto size_through = [](HMODULE module, const char* key) {
                void* function = reinterpret_cast<void*>(GetProcAddress(module, key));
                return reinterpret_cast<DWORD (*)(const wchar_t*, DWORD*)>(function)(L"kernel32.dll",
                                                                                     nullptr);
            };
            const char* name = "GetFileVersionInfoSizeW";
            for (const char* key : exports_of(real)) {
                if (GetProcAddress(real, key) == GetProcAddress(real, name)) {
                    EXPECT_EQ(size_through(proxy, key), size_through(real, name));
                }
            }
            EXPECT_EQ(size_through(proxy, MAKEINTRESOURCEA(20)), 0U);
            EXPECT_EQ(GetLastError(), DWORD{ERROR_PROC_NOT_FOUND});
        }
    }
}

} // namespace
} // namespace uthunk::test
