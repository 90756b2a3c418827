/* On Windows, Lua's sources are compiled with these in place of the C runtime's, which know no UTF-8. */
#undef fopen
#undef freopen
#undef remove
#undef rename

#include <stdio.h>
#include <wchar.h>
#include <windows.h>

enum { longest_name = 4096, longest_mode = 16 };

/* Text that is too long or not UTF-8 becomes empty, which names no file. */
static const wchar_t* widen(const char* text, wchar_t* out, int size) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, out, size) != 0 ? out : L"";
}

#define WIDE(text, size) widen(text, (wchar_t[size]){0}, size)

FILE* uthunk_fopen(const char* name, const char* mode) {
    return _wfopen(WIDE(name, longest_name), WIDE(mode, longest_mode));
}

FILE* uthunk_freopen(const char* name, const char* mode, FILE* stream) {
    return _wfreopen(WIDE(name, longest_name), WIDE(mode, longest_mode), stream);
}

int uthunk_remove(const char* name) {
    return _wremove(WIDE(name, longest_name));
}

int uthunk_rename(const char* from, const char* to) {
    return _wrename(WIDE(from, longest_name), WIDE(to, longest_name));
}
