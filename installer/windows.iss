; The Windows installer, for Inno Setup 6. installer/build.py compiles it. It needs no administrator rights.

[Setup]
AppId=mmdesk
AppName=mmdesk
AppVersion={#Version}
DefaultDirName={autopf}\mmdesk
PrivilegesRequired=lowest
DisableProgramGroupPage=yes
ChangesAssociations=yes
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
OutputDir=..\dist
OutputBaseFilename=mmdesk-setup
SetupIconFile=mmdesk.ico
UninstallDisplayIcon={app}\mmdesk.exe
SolidCompression=yes
WizardStyle=modern

[InstallDelete]
; An upgrade must not leave the old version's modules behind.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\dist\mmdesk\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\mmdesk"; Filename: "{app}\mmdesk.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.mmdesk"; ValueType: string; ValueData: "mmdesk.project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\mmdesk.project"; ValueType: string; ValueData: "mmdesk project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\mmdesk.project\DefaultIcon"; ValueType: string; ValueData: "{app}\mmdesk.exe,0"
Root: HKA; Subkey: "Software\Classes\mmdesk.project\shell\open\command"; ValueType: string; ValueData: """{app}\mmdesk.exe"" ""%1"""

[Run]
Filename: "{app}\mmdesk.exe"; Description: "{cm:LaunchProgram,mmdesk}"; Flags: nowait postinstall skipifsilent
