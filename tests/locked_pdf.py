import io

import pypdf


def write_locked_pdf(path, page, password):
    page.save(plain := io.BytesIO(), "PDF")
    writer = pypdf.PdfWriter(clone_from=plain)
    writer.encrypt(password, algorithm="RC4-128")
    writer.write(path)
    return path
