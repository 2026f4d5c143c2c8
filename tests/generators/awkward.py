"""Headings and file names on which generators disagree."""

HEADINGS = [
    *("Plain words", "Plain words", "Plain words 1", "Plain words", "UPPER and CamelCase", "snake_case_name"),
    *("Clay & glaze", "What's new?", "Q/A: kilns (old)", "a.b.c v1.2", "C++ and C#", "100% sure", "$5 + 3 = 8"),
    *(
        "1. First step",
        "2024",
        "--flag -x",
        "Two  spaces",
        "a - b -- c --- d",
        "Ends with a dash -",
        "_lead and trail_",
    ),
    *('"Quoted" “curly” it’s', "Dots... and… more", "No\u00a0break", "En – dash — em", "Fish &amp; chips &copy;"),
    *("`code()` and `<lid>`", "**Bold** and *slanted*", "[A link](https://pots.test/) within", "With <em>tags</em>"),
    *(
        "Configuración",
        "Größe ÄÖÜ",
        "Łódź Ørsted",
        "İstanbul ΟΔΟΣ",
        "Обжиг глины",
        "安装、配置",
        "한글 제목",
        "हिन्दी शीर्षक",
    ),
    *("Cafe\u0301 apart", "Ｆｕｌｌ ｗｉｄｔｈ ①", "x² ½", "🚀 Launch", "Done ✔️", ":tada: Party", "???", "!!!"),
]

FILE_NAMES = [
    *("plain", "Upper-Case", "two words", "snake_case", "v1.2", "01-numbered", "2020-01-02-dated", "what's new"),
    *("q&a", "c++", "(old)", "a--b", "café", "обжиг", "安装"),
    *("folder/index", "folder/inner", "Other Folder/README", "Other Folder/inner", "deep/er/page", "same/same"),
]
