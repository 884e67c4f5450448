"""Abbreviations that oncology uses without defining them. Model-written, for this project."""

_TABLE = """
AITL angioimmunoblastic T-cell lymphoma; ALCL anaplastic large cell lymphoma;
ALL acute lymphoblastic leukemia; AML acute myeloid leukemia; APL acute promyelocytic leukemia;
ATL adult T-cell leukemia; BCC basal cell carcinoma; ccRCC clear cell renal cell carcinoma;
CLL chronic lymphocytic leukemia; CML chronic myeloid leukemia;
CMML chronic myelomonocytic leukemia; CRC colorectal cancer;
CRPC castration-resistant prostate cancer; CTCL cutaneous T-cell lymphoma;
DCIS ductal carcinoma in situ; DFSP dermatofibrosarcoma protuberans;
DIPG diffuse intrinsic pontine glioma; DLBCL diffuse large B-cell lymphoma;
EOC epithelial ovarian cancer; ESCC esophageal squamous cell carcinoma; GBM glioblastoma;
GIST gastrointestinal stromal tumor; HCC hepatocellular carcinoma;
HGSOC high-grade serous ovarian cancer; HNPCC hereditary nonpolyposis colorectal cancer;
HNSCC head and neck squamous cell carcinoma; HRPC hormone-refractory prostate cancer;
IPMN pancreatic intraductal papillary mucinous neoplasm; JMML juvenile myelomonocytic leukemia;
LUAD lung adenocarcinoma; LUSC lung squamous cell carcinoma; mCRC metastatic colorectal cancer;
mCRPC metastatic castration-resistant prostate cancer; MIBC muscle-invasive bladder cancer;
MPNST malignant peripheral nerve sheath tumor; mRCC metastatic renal cell carcinoma;
NHL non-Hodgkin lymphoma; NMIBC non-muscle invasive bladder cancer; NMSC non-melanoma skin cancer;
NSCLC non-small cell lung cancer; OSCC oral squamous cell carcinoma; PCa prostate cancer;
PCNSL primary central nervous system lymphoma; PDAC pancreatic ductal carcinoma;
PTCL peripheral T-cell lymphoma; RCC renal cell carcinoma; SCC squamous cell carcinoma;
SCCHN squamous cell carcinoma of the head and neck; SCLC small cell lung cancer;
TCC transitional cell carcinoma; TNBC triple-negative breast cancer
"""
ACRONYMS = {
    short: " ".join(words) for short, *words in (entry.split() for entry in _TABLE.split(";"))
}
