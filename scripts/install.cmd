@echo off
rem Install or update leafturn on Windows, with a Python of its own and an icon. A double click will do.
rem
rem     scripts\install.cmd             from the folder that holds this script
rem     scripts\install.cmd SOURCE      from another folder, a wheel or git+URL
rem     scripts\install.cmd --remove    the library, marks and takes are kept elsewhere, and stay
setlocal

set "program=%LOCALAPPDATA%\Programs\leafturn"
set "python=%program%\venv\Scripts\python.exe"
set "source=%~1"
if "%source%"=="--remove" goto remove
if "%source:~0,4%"=="git+" goto install
set "source=%~f1"
if not "%~1"=="" goto check
set "source=%~dp0.."
set "problem=Unpack the whole download first, with Extract All."
if not exist "%source%\pyproject.toml" goto fail

:check
rem Tab ends a folder with a backslash, which uv would take to escape the closing quote.
if "%source:~-1%"=="\" set "source=%source%."
rem uv would look any other word up on PyPI, where the name is not ours.
set "problem=There is no such folder or wheel."
if not exist "%source%" goto fail

:install
echo Installing leafturn. This takes a few minutes.
set "UV_UNMANAGED_INSTALL=%program%\uv"
set "UV_PYTHON_INSTALL_DIR=%program%\python"
set "UV_CACHE_DIR=%program%\downloads"
set "uv=%UV_UNMANAGED_INSTALL%\uv.exe"
rem PowerShell 7 leaves a PSModulePath in which Windows' own PowerShell does not find its modules.
set PSModulePath=
set "problem=uv, which brings Python, could not be fetched. Check the connection, and try again."
if not exist "%uv%" powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
if not exist "%uv%" goto fail

rem Only a recent runtime has this file, and torch fails with an old one.
if exist "%SystemRoot%\System32\vcruntime140_threads.dll" goto packages
echo Windows will ask whether to install Microsoft's Visual C++ runtime, which leafturn needs.
curl -LsSf -o "%program%\vc_redist.exe" https://aka.ms/vs/17/release/vc_redist.x64.exe
"%program%\vc_redist.exe" /install /passive /norestart

:packages
set "problem=The installation failed; the reason is above. If leafturn is open, close it, and try again."
rem python-rtmidi has no wheels for later Pythons, nor for Arm, where Windows emulates this one.
if not exist "%python%" "%uv%" venv --clear --managed-python --python cpython-3.12-windows-x86_64-none "%program%\venv"
if not exist "%python%" goto fail
"%uv%" pip install --python "%python%" --compile-bytecode --reinstall-package leafturn "%source%" "torch<2.14"
if not %errorlevel%==0 goto fail
rmdir /s /q "%UV_CACHE_DIR%"
"%python%" -P -m leafturn prepare
if not %errorlevel%==0 goto fail
"%python%" -P -m leafturn shortcut
if not %errorlevel%==0 goto fail
echo Done. Open leafturn by its icon. This window and the downloaded folder are no longer needed.
pause
exit /b 0

:remove
set "problem=leafturn is not installed."
if not exist "%program%" goto fail
"%python%" -P -m leafturn shortcut --remove
rmdir /s /q "%program%"
set "problem=Some files are in use. Close leafturn, and try again."
if exist "%program%" goto fail
echo leafturn is removed. Your scores, marks and takes are untouched.
pause
exit /b 0

:fail
echo %problem%
pause
exit /b 1
