#pragma once

// For the Windows-only sources. No other header may include this: Windows defines many common words as
// macros.

#include <windows.h>

#include <string>
#include <string_view>

namespace uthunk::os {

std::wstring widen(std::string_view utf8);
std::string narrow(std::wstring_view utf16);

// The system's words for an error code.
std::string error_text(DWORD code = GetLastError());

} // namespace uthunk::os
